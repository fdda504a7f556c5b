"""`plot_boundary` and `plot_weights`: any of our models, drawn in the user's own Matplotlib style."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from rosenblatt.base.arrays import Array, Matrix, dense, stack
from rosenblatt.base.checks import NONE, Allowed, is_list, whole_number
from rosenblatt.base.errors import InputError
from rosenblatt.base.label_encoding import class_numbers
from rosenblatt.base.linear import Linear, Scorer
from rosenblatt.base.text import hidden_names, input_names
from rosenblatt.read.options import Data
from rosenblatt.report.picture import weights_of
from rosenblatt.show.draw.plot import PanelArtists, footnote, plain_text
from rosenblatt.show.draw.weights import Shape, Weights, draw_weights
from rosenblatt.show.geometry.curved import nonlinear_panel
from rosenblatt.show.geometry.scene import Frame, Scene, choose_rows, linear_panel
from rosenblatt.show.names import Names
from rosenblatt.show.style import FAINT
from rosenblatt.show.words import Language, check_language

MAX_POINTS = 5000
SHAPE = Allowed(
    "an image's rows and columns, such as (8, 8)",
    lambda shape: is_list(shape) and len(shape) == 2 and all(map(whole_number(1).accepts, shape)),
)


def plot_boundary(model: Any, X: Data, y: ArrayLike, ax: Axes | None = None, lang: Language = "en") -> Axes:
    """Draw the rows by class, over the regions in which the model predicts each.

    With more than two features, the view is one in which every point lies in the region of its prediction;
    for four classes or more, where there is none, a note says how many it misplaces.

    Parameters
    ----------
    model
        Any fitted model of this package, or a classifier or pipeline with a `decision_function`.
    X, y
        The rows, as the model's `predict` takes them, and their labels.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, a new figure. The axes are returned.
    lang : "en" or "ja"
        The language of the note, and of axes that are not features.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from rosenblatt import Neuron, plot_boundary
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]
    >>> plot_boundary(Neuron().fit(X, y), X, y, ax=Figure().subplots()).get_xlabel()
    'x1'
    """
    check_language(lang)
    y = np.asarray(y).ravel()
    if hasattr(model, "pipeline"):
        scorer, X, names = _from_table(model, X)
        labels = class_numbers(y.astype(str), np.array(names.classes))
    else:
        scorer, X, names, classes = _from_arrays(model, X)
        labels = class_numbers(y, classes)
    if len(labels) != X.shape[0]:
        raise InputError(f"X has {X.shape[0]} rows, but y has {len(labels)}.")
    rows = choose_rows(labels, MAX_POINTS)
    fires = getattr(
        model.pipeline.classifier if hasattr(model, "pipeline") else model, "fires_at_zero", False
    )
    if isinstance(scorer, Linear):
        panel = linear_panel([(X[rows], scorer)], names.for_rows(rows), fires)
    else:
        panel = nonlinear_panel(X[rows], [scorer], names.for_rows(rows), fires)
    scene = Scene(names, rows, len(labels), labels[rows], [panel], [Frame(0, "")])

    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.subplots(layout="constrained")[1]
    artists = PanelArtists(ax, scene, panel, lang)
    artists.update(scene.frames[0])
    artists.add_legend(names.classes, ax, frameon=True, loc="best")  # Without a frame, it looks like data.
    if note := footnote(scene, scene.frames[0], lang):
        ax.text(0.01, 0.01, note, transform=ax.transAxes, fontsize=8, color=FAINT, **plain_text())
    return ax


def plot_weights(model: Any, shape: Shape | None = None, lang: Language = "en") -> Figure:
    """Draw the weights of each neuron that reads the inputs, on a new figure, which is returned.

    Parameters
    ----------
    model : Neuron, Perceptron, SigmoidNetwork or Model
        A `Model` shows the weights of standardised numbers, so that columns in any units can be compared.
    shape : (rows, columns), optional
        Draw images, in which the inputs are the pixels, row by row. By default, draw bars.
    lang : "en" or "ja"

    Examples
    --------
    >>> import rosenblatt
    >>> X, y = rosenblatt.sample("digits")
    >>> figure = rosenblatt.plot_weights(rosenblatt.Perceptron().fit(X, y), shape=(8, 8))
    >>> figure.savefig("digits.png")
    """
    import matplotlib.pyplot as plt

    (SHAPE | NONE).check(shape=shape)
    check_language(lang)
    return draw_weights(_weights(model, as_pixels=shape is not None), shape, lang, plt.figure)


def _weights(model: Any, as_pixels: bool) -> Weights:
    if hasattr(model, "pipeline"):
        return weights_of(model.pipeline, as_pixels)
    if hasattr(model, "threshold"):  # a Neuron
        return Weights(model.weights[None, :], model.classes[1:], model.names)
    if not hasattr(model, "coef_") and not hasattr(model, "coefs_"):
        raise InputError(
            f"This {type(model).__name__} has no weights to draw. Give a trained Neuron, Perceptron, "
            "SigmoidNetwork or Model."
        )
    inputs = list(getattr(model, "feature_names_in_", input_names(model.n_features_in_)))
    if hasattr(model, "coefs_"):  # a network
        return Weights(model.coefs_[0].T, hidden_names(len(model.intercepts_[0]), inputs), inputs)
    values = dense(model.coef_)
    return Weights(
        values, model.classes_[-len(values) :], inputs
    )  # A lone neuron fires for the second class.


def _from_table(model: Any, data: Data) -> tuple[Scorer, Matrix, Names]:
    """The scorer, matrix and names of a `Model`, which encodes the columns itself."""
    from rosenblatt.features.matching import open_matched  # loads Polars

    schema, encoder, classifier = model.pipeline.schema, model.pipeline.encoder, model.pipeline.classifier
    with open_matched(data, {}, schema, encoder) as table:
        X = stack([part for _, part in table.batches()])
    classes = [str(label) for label in model.classes]
    return classifier.scorer, X, Names(encoder.features, classes, "", *encoder.units())


def _from_arrays(model: Any, X: Data) -> tuple[Scorer, Matrix, Names, Array]:
    """The scorer, matrix, names and classes of a model that takes arrays."""
    model.predict(X)  # the model's own validation gives the best error messages
    columns = getattr(X, "columns", getattr(model, "feature_names_in_", getattr(model, "names", None)))
    matrix = X.tocsr().astype(np.float64) if hasattr(X, "tocsr") else np.asarray(X, dtype=np.float64)
    scorer: Scorer
    if hasattr(model, "coef_"):  # a linear estimator
        scorer = Linear(dense(model.coef_), model.intercept_)
    elif hasattr(model, "threshold"):  # a Neuron
        scorer = Linear(model.weights[None, :], np.array([model.bias]))
    elif hasattr(model, "scores"):  # a Circuit
        scorer = model
    else:
        scorer = _DecisionScorer(model, type(X) if hasattr(X, "columns") else None, columns)
    classes = np.asarray(getattr(model, "classes_", getattr(model, "classes", [0, 1])))
    return scorer, matrix, Names.of(columns, matrix.shape[1], classes), classes


@dataclass(frozen=True)
class _DecisionScorer:
    """A `Scorer` that wraps a `decision_function`, and passes it the user's type of data frame."""

    model: Any
    frame_type: Any
    columns: Any

    def scores(self, X: Matrix) -> Array:
        rows = self.frame_type(dict(zip(self.columns, X.T, strict=True))) if self.frame_type else X
        return np.asarray(self.model.decision_function(rows)).reshape(X.shape[0], -1)
