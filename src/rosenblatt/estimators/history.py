"""The history of a fit that `engine/retry.py` repeated in standard units."""

from dataclasses import replace

from rosenblatt.base.result import Diagnosis
from rosenblatt.show.history import History
from rosenblatt.show.names import Names
from rosenblatt.show.words import Language


class RescaledHistory(History):
    """A history whose steps and pictures are in the user's units.

    The page writes out Δw = η(t − y)x, which holds only in the units of the run, so it uses those.
    """

    def html(self, lang: Language | None = None) -> str:
        units, classes = self.replay.units, self.names.classes
        assert units is not None
        if units.axes is None:
            features = [self.names.features[j] for j in units.columns]
            names = Names(features, classes, center=units.center, scale=units.scale)
        else:  # whitened axes, under names that suit the page in either language
            names = Names([f"z{j + 1}" for j in range(units.axes.shape[1])], classes)
        return History(replace(self.replay, units=None), names, diagnosis=Diagnosis(True)).html(lang)
