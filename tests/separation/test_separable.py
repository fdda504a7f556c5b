"""`rosenblatt.separable` finds what the command does."""

import pytest

import rosenblatt


@pytest.mark.parametrize(
    ("keywords", "flags", "separable"),
    [
        ({}, "", False),
        ({"classes": "setosa", "margin": True}, "--classes setosa --margin", True),
        (
            {"classes": ["versicolor", "virginica"], "blame": True},
            "--classes versicolor,virginica --blame",
            False,
        ),
        ({"classes": "setosa", "features": 1, "kind": True}, "--classes setosa --features 1 --kind", False),
        ({"time_limit": 0}, "--time-limit 0", None),
    ],
)
def test_the_attributes_are_the_keys_of_the_json(cli, keywords, flags, separable):
    printed = cli("separable", "iris", *flags.split(), "--json").json
    found = rosenblatt.separable("iris", **keywords)
    assert {key: getattr(found, key) for key in printed} == found.record == printed
    assert found.separable is separable
    assert not hasattr(found, "no_such_key")


def test_a_table_in_memory_is_proved():
    found = rosenblatt.separable({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 1, 1, 0]})
    assert found.witness == dict.fromkeys("1234", "1/2")
