import random
import re
from io import BytesIO

import pytest

from rosenblatt.base.errors import InputError
from rosenblatt.read.options import ReadOptions
from rosenblatt.read.source import Text, bytes_with_plain_line_ends
from rosenblatt.read.table import Origin


def text_of(data, encoding="utf-8"):
    return Text(BytesIO(data), ReadOptions(encoding=encoding), Origin("f"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp932", "utf-16"])
@pytest.mark.parametrize("seed", range(20))
def test_runs_of_bytes_and_of_text_in_any_order_give_every_line_once(encoding, seed):
    choose = random.Random(seed)
    whole = "".join(choose.choices(["a", "1,", "雪", "\n", "\r\n", "\r"], k=300))
    text, seen = text_of(whole.encode(encoding), encoding), ""
    while run := choose.choice([text.read, lambda n: text.read_utf8(n).decode()])(choose.randrange(30)):
        seen += run
        assert text.line == len(re.findall("\r\n|\r|\n", seen))
        assert run.endswith(("\r", "\n")) or seen == whole
        assert bytes_with_plain_line_ends(run.encode()).decode() == re.sub("\r\n?", "\n", run)
    assert seen == whole


@pytest.mark.parametrize(("fault", "cause"), [(b"\0", "NUL"), (b"\xff", "not utf-8")])
def test_a_fault_in_a_later_run_of_bytes_is_named_by_its_line(fault, cause):
    text = text_of("é,1\n".encode() * 50 + fault + b",2\n")
    with pytest.raises(InputError, match=f"line 51: .*{cause}"):
        list(iter(lambda: text.read_utf8(20), b""))
