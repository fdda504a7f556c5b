"""A model's weights, by name and in the data's own units."""

from datetime import date

import rosenblatt


def test_features_whose_names_clash_are_kept_apart(tmp_path):
    data = {"(bias)": [1, 2, 3, 4], "c": ["(missing)", None] * 2, "y": [0, 1] * 2}
    rosenblatt.train(data).save(tmp_path / "m.json")
    assert len(rosenblatt.load(tmp_path / "m.json").weights()[1]) == 4


def test_a_date_is_weighed_in_days_since_1970():
    days = [date(2024, 1, day) for day in range(1, 29)]
    model = rosenblatt.train({"when": days, "y": [day.day > 14 for day in days]})
    weight, bias = model.weights()[True].values()
    assert 13 < -bias / weight - (date(2023, 12, 31) - date(1970, 1, 1)).days < 16
