"""What each neuron has learnt: its weights as bars, or as an image in which each input is a pixel."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError
from rosenblatt.base.text import printable
from rosenblatt.show.draw.plot import default_style, plain_text
from rosenblatt.show.words import Language, Phrase, say

MAX_NEURONS, MAX_BARS, PANELS_ACROSS = 40, 20, 5
POSITIVE, NEGATIVE = "#b2182b", "#2166ac"  # as at the two ends of the images' colour map
Shape = Sequence[int]  # an image's rows and columns


@dataclass(frozen=True)
class Weights:
    """The weights of the neurons that read the inputs."""

    values: Array  # neurons × inputs
    neurons: Sequence[object]  # each one's class, or its name if it is hidden
    inputs: Sequence[object]
    standardised: bool = False  # whether a number's weight is for one standard deviation of it


def draw_weights(
    weights: Weights, shape: Shape | None, lang: Language, new_figure: Callable[..., Figure]
) -> Figure:
    """A panel for each neuron, all on one scale. `new_figure` takes the arguments of `Figure`."""
    values, total = weights.values[:MAX_NEURONS], len(weights.neurons)
    notes = [Phrase("someNeurons", len(values), total)] if len(values) < total else []
    across = min(len(values), PANELS_ACROSS)
    down, width = math.ceil(len(values) / across), values.shape[1]
    if shape is None:
        shown = np.sort(np.argsort(-np.abs(values).max(axis=0), kind="stable")[:MAX_BARS])
        notes += [Phrase("someWeights", len(shown), width)] if len(shown) < width else []
        size = (max(6, 2 + 2.0 * across), 1 + down * (0.6 + 0.22 * len(shown)))
    elif math.prod(shape) == width:
        size = (max(5.6, 1.2 + 1.7 * across), max(4, 0.5 + 1.9 * down))
    else:
        raise InputError(f"A shape of {shape[0]} × {shape[1]} does not fit the model's {width:,} inputs.")

    figure = new_figure(figsize=size, layout="compressed")
    axes = [figure.add_subplot(down, across, place + 1) for place in range(len(values))]
    for ax, name in zip(axes, weights.neurons, strict=False):
        ax.set_title(printable(str(name), 16), fontsize=11, **plain_text())
    unit = say(Phrase("standardWeight") if weights.standardised else Phrase("plainWeight"), lang)
    largest = float(np.abs(values).max()) or 1
    if shape is None:
        _draw_bars(axes, values[:, shown], [weights.inputs[j] for j in shown], largest)
        figure.supxlabel(unit, fontsize=10, **plain_text())
    else:
        for ax, row in zip(axes, values, strict=True):
            image = ax.imshow(
                row.reshape(shape), "RdBu_r", Normalize(-largest, largest), interpolation="nearest",
                origin="upper",
            )  # fmt: skip
            ax.set(xticks=[], yticks=[])
        figure.colorbar(image, ax=axes, shrink=0.9).set_label(unit, **plain_text())
    heading = [Phrase("learntWeights"), *notes]
    figure.suptitle("\n".join(say(line, lang) for line in heading), fontsize=11, **plain_text())
    return figure


def _draw_bars(axes: list[Axes], values: Array, inputs: list[object], largest: float) -> None:
    places = np.arange(len(inputs))
    for place, (ax, row) in enumerate(zip(axes, values, strict=True)):
        ax.barh(places, row, color=np.where(row > 0, POSITIVE, NEGATIVE))
        ax.axvline(0, color="grey", lw=0.8)
        ax.set(xlim=(-1.05 * largest, 1.05 * largest), ylim=(len(inputs) - 0.4, -0.6), yticks=[])
        ax.spines[["top", "right", "left"]].set_visible(False)
        if place % PANELS_ACROSS == 0:
            ax.set_yticks(places, [printable(str(name), 28) for name in inputs], fontsize=9, **plain_text())


@default_style()
def write_weights(weights: Weights, shape: Shape | None, path: Path, lang: Language) -> None:
    draw_weights(weights, shape, lang, Figure).savefig(path, dpi=130)
