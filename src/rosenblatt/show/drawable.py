"""What every history can do: save itself as a picture or a page, and show itself in a notebook."""

import csv
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike, replacing
from rosenblatt.base.result import Diagnosis
from rosenblatt.show.names import Names
from rosenblatt.show.scene import Scene

MAX_FRAMES = 140
MAX_POINTS, MAX_POINTS_ON_A_PAGE = 1500, 600


@dataclass(kw_only=True, repr=False)
class Drawable:
    """Anything that can make a scene can be saved as a picture."""

    if TYPE_CHECKING:

        @property
        def names(self) -> Names: ...

    # Whether a line exists. Standardising rounds the data, so then only the caller can have proved it.
    diagnosis: Diagnosis | None = None
    diagnose: Callable[[Matrix, Array], Diagnosis | None] | None = (
        None  # asked for the page, if there is none
    )

    def scene(self, frames: int, points: int = MAX_POINTS) -> Scene:
        """At most this many frames; the last shows the result."""
        raise NotImplementedError

    def save(self, path: PathLike, frames: int = MAX_FRAMES) -> None:
        """Write a page (.html), an animation (.gif), the result (.png, .svg, .pdf) or every step (.csv)."""
        kind = Path(path).suffix.lower()
        with replacing(path) as scratch:
            if kind == ".gif":
                from rosenblatt.show.gif import write_gif

                write_gif(self.scene(frames), scratch)
            elif kind in (".png", ".svg", ".pdf"):
                from rosenblatt.show.plot import write_plot

                write_plot(self.scene(1), scratch)
            elif kind in (".html", ".htm"):
                scratch.write_text(self.html(), encoding="utf-8")
            elif kind == ".csv":
                with scratch.open("w", encoding="utf-8", newline="") as file:
                    csv.writer(file).writerows(self._table())
            else:
                raise InputError(f"{path}: the name must end in .html, .gif, .png, .svg, .pdf or .csv.")

    def html(self) -> str:
        """The page on which the run can be stepped through, as one self-contained document."""
        from rosenblatt.show.page import page_html

        X, labels, rows = self._training_rows()
        finding = self.diagnosis
        if finding is None and self.diagnose and not self.names.standardised:
            finding = self.diagnose(X[rows], labels[rows])
        witness = rows[[i for side in (finding.witness.values() if finding else ()) for i in side]]

        def make(detail: float) -> tuple[Scene, dict[str, Any]]:
            scene, facts = self._page(detail, witness.tolist())
            sides = [
                np.searchsorted(scene.rows, witness[labels[witness] == k]) for k in np.unique(labels[witness])
            ]
            verdict = finding and {
                "separable": finding.separable,
                "witness": [side.tolist() for side in sides],
            }
            return scene, facts | {"verdict": verdict, "standardised": self.names.standardised}

        return page_html(make)

    def _repr_html_(self) -> str:
        from rosenblatt.show.page import in_notebook

        return in_notebook(self.html())

    def _training_rows(self) -> tuple[Matrix, Array, Array]:
        """The data, its labels, and the numbers of the rows that were learnt from."""
        raise NotImplementedError

    def _page(self, detail: float, needed: list[int]) -> tuple[Scene, dict[str, Any]]:
        """A scene that has the needed rows and shrinks with `detail`, and the facts of the run."""
        raise NotImplementedError

    def _table(self) -> Iterator[list[Any]]:
        raise InputError("Only a linear model has a table of steps.")
