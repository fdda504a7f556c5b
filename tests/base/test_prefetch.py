import threading

import pytest

from rosenblatt.base.prefetch import prefetch


def test_items_come_in_order_and_then_the_error():
    def items():
        yield from (0, None, [])
        raise KeyError("late")

    found = []
    with pytest.raises(KeyError, match="late"):
        found.extend(prefetch(items()))
    assert found == [0, None, []]


def test_leaving_early_takes_one_more_item_and_leaves_no_thread():
    items, threads = iter(range(9)), threading.active_count()
    assert next(prefetch(items)) == 0
    assert (next(items), threading.active_count()) == (2, threads)
