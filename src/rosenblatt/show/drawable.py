"""`Drawable`: the base class of every training history, which saves it as a picture, a page or a table."""

import csv
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike, replacing
from rosenblatt.base.result import Diagnosis, Keep, StopReason
from rosenblatt.show.geometry.scene import MAX_POINTS, Scene
from rosenblatt.show.layout import Section
from rosenblatt.show.names import Names
from rosenblatt.show.page.document import in_notebook, page_html
from rosenblatt.show.page.facts import Facts
from rosenblatt.show.words import Language, Phrase, check_language

MAX_FRAMES, MAX_POINTS_ON_A_PAGE = 140, 600
Diagnose = Callable[[Matrix, Array], Diagnosis | None]


class Drawable(ABC):
    """A training run that can be turned into a `Scene`, and so can be saved."""

    names: Names
    # The page says whether the training rows are separable. Give the answer, or a function that proves it.
    diagnosis: Diagnosis | None
    diagnose: Diagnose | None
    # The saved model's report and facts. Only a page computes them, since that replays the training.
    report: Callable[[], tuple[list[Section], Facts]] | None = None
    finished: bool = False  # whether the result was adjusted after the run, as `train` does to its biases

    def save(self, path: PathLike, frames: int = MAX_FRAMES, lang: Language | None = None) -> None:
        """Write the run to a file.

        Parameters
        ----------
        path : path
            A page (.html), an animation (.gif), the result (.png, .svg, .pdf) or every step (.csv).
        frames : int
            The most frames in an animation.
        lang : "en", "ja" or None
            The language of a picture, or the one in which a page opens. By default, a picture is in
            English and a page opens in its reader's language.
        """
        check_language("en" if lang is None else lang)
        kind = Path(path).suffix.lower()
        with replacing(path) as scratch:
            if kind == ".gif":
                from rosenblatt.show.draw.gif import write_gif  # loads Matplotlib

                write_gif(self.scene(frames), scratch, lang or "en")
            elif kind in (".png", ".svg", ".pdf"):
                from rosenblatt.show.draw.plot import write_plot

                write_plot(self.scene(1), scratch, lang or "en")
            elif kind in (".html", ".htm"):
                scratch.write_text(self.html(lang), encoding="utf-8")
            elif kind == ".csv":
                with scratch.open("w", encoding="utf-8", newline="") as file:
                    csv.writer(file).writerows(self._table())
            else:
                raise InputError(f"{path}: the name must end in .html, .gif, .png, .svg, .pdf or .csv.")

    def html(self, lang: Language | None = None) -> str:
        """The page on which the run can be stepped through, as one self-contained document."""
        X, labels, rows = self._training_rows()
        diagnosis = self.diagnosis
        # Standardising rounds the data, so a proof about these rows would not be one about the user's.
        if diagnosis is None and self.diagnose and not self.names.standardised:
            diagnosis = self.diagnose(X[rows], labels[rows])
        # For each class, the rows that prove the classes inseparable.
        sides = [rows[side] for _, side in sorted(diagnosis.witness.items())] if diagnosis else []
        about = {"standardised": self.names.standardised, "totalInputs": len(self.names.features)}
        report, saved = self.report() if self.report else ([], {})

        def make(detail: float) -> tuple[Scene, Facts]:
            scene, facts = self._page(detail, [row for side in sides for row in side])
            witness = [np.searchsorted(scene.rows, side).tolist() for side in sides]
            verdict = {"separable": diagnosis.separable, "witness": witness} if diagnosis else None
            return scene, facts | about | saved | {"verdict": verdict}

        return page_html(make, lang, report)

    def _repr_html_(self) -> str:
        return in_notebook(self.html())

    @abstractmethod
    def scene(self, frames: int, points: int = MAX_POINTS) -> Scene:
        """A scene of at most this many frames; the last shows the result."""

    @abstractmethod
    def _training_rows(self) -> tuple[Matrix, Array, Array]:
        """The data, its labels, and the indices of the training rows."""

    @abstractmethod
    def _page(self, detail: float, needed: list[int]) -> tuple[Scene, Facts]:
        """The page's scene and facts. The scene includes the `needed` rows, and shrinks with `detail`."""

    def _table(self) -> Iterator[list[object]]:
        raise InputError("Only a linear model has a table of steps.")


def final_caption(reason: StopReason, kept: Keep | Literal["finished"] = "last") -> Phrase:
    return Phrase(f"final_{kept}", Phrase(f"stopped_{reason}"))
