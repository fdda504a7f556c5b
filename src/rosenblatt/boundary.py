"""`plot_boundary`: any of our models on Matplotlib axes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rosenblatt.base.arrays import Array, Matrix, dense, stack
from rosenblatt.base.errors import InputError
from rosenblatt.base.labels import class_numbers
from rosenblatt.base.linear import Linear, Scorer
from rosenblatt.read.options import ReadOptions
from rosenblatt.show.names import Names
from rosenblatt.show.nonlinear import nonlinear_panel
from rosenblatt.show.plot import Painter, footnote
from rosenblatt.show.scene import Frame, LinearPanel, Scene, choose_rows
from rosenblatt.show.style import FAINT

MAX_POINTS = 5000


def plot_boundary(model: Any, X: Any, y: Any, ax: Axes | None = None) -> Axes:
    """Draw the rows by class, over the regions in which the model predicts each. Returns the axes.

    With more than two features, the view is one in which every point lies in the region of its prediction;
    for four classes or more, where there is none, a note says how many it misplaces.
    """
    y = np.asarray(y).ravel()
    if hasattr(model, "encoder"):
        scorer, X, names = _from_table(model, X)
        labels = class_numbers(y.astype(str), np.array(names.classes))
    else:
        scorer, X, names, classes = _from_arrays(model, X)
        labels = class_numbers(y, classes)
    if len(labels) != X.shape[0]:
        raise InputError(f"X has {X.shape[0]} rows, but y has {len(labels)}.")
    rows, fires = (
        choose_rows(labels, MAX_POINTS),
        getattr(getattr(model, "classifier", model), "fires_at_zero", False),
    )
    if isinstance(scorer, Linear):
        linear = LinearPanel(X[rows], scorer, names, fires)
        linear.add(scorer)
        panel = linear.finish()
    else:
        panel = nonlinear_panel(X[rows], [scorer], names, fires)
    scene = Scene(names, rows, len(labels), labels[rows], [panel], [Frame(0, "")])

    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.subplots(layout="constrained")[1]
    painter = Painter(ax, scene, panel)
    painter.pose(scene.frames[0])
    painter.add_legend(names.classes, ax, loc="best")
    if note := footnote(scene, scene.frames[0]):
        ax.text(0.01, 0.01, note, transform=ax.transAxes, fontsize=8, color=FAINT)
    return ax


def _from_table(model: Any, data: Any) -> tuple[Scorer, Matrix, Names]:
    """A `Model` encodes the columns itself."""
    from rosenblatt.features.matching import open_matched  # loads Polars

    with open_matched(data, ReadOptions(), model.schema, model.encoder) as table:
        X = stack([part for _, part in table.batches()])
    classes = [str(label) for label in model.classes]
    return model.classifier.learnt, X, Names(model.encoder.features, classes, "", *model.encoder.units())


def _from_arrays(model: Any, X: Any) -> tuple[Scorer, Matrix, Names, Array]:
    model.predict(X)  # the model's own checks give the best messages
    columns = getattr(X, "columns", getattr(model, "feature_names_in_", getattr(model, "names", None)))
    matrix = X.tocsr().astype(np.float64) if hasattr(X, "tocsr") else np.asarray(X, dtype=np.float64)
    scorer: Scorer = model  # a circuit
    if hasattr(model, "coef_"):
        scorer = Linear(dense(model.coef_), model.intercept_)
    elif hasattr(model, "threshold"):
        scorer = Linear(model.weights[None, :], np.array([model.bias]))
    elif not hasattr(model, "scores"):
        scorer = _Decider(model, type(X) if hasattr(X, "columns") else None, columns)
    classes = np.asarray(getattr(model, "classes_", getattr(model, "classes", [0, 1])))
    return scorer, matrix, Names.of(columns, matrix.shape[1], classes), classes


@dataclass(frozen=True)
class _Decider:
    """Any classifier with a `decision_function`, a pipeline too, fed in the form that the user fed it."""

    model: Any
    frame_type: Any
    columns: Any

    def scores(self, X: Matrix) -> Array:
        rows = self.frame_type(dict(zip(self.columns, X.T, strict=True))) if self.frame_type else X
        return np.asarray(self.model.decision_function(rows)).reshape(X.shape[0], -1)
