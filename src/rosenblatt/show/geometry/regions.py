"""Decision regions: the part of a picture in which each class is predicted."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.linear import Linear

Box = tuple[float, float, float, float]  # left, right, bottom, top
Point = tuple[float, float]
SQUARE = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)]


@dataclass(frozen=True)
class Regions:
    areas: dict[int, list[Array]]  # for each class, closed rings of points; a hole runs the other way round
    lines: list[Array]  # the borders between classes
    guides: list[Array] = field(default_factory=list)  # the lines of hidden neurons
    guide_neurons: list[int] = field(default_factory=list)  # each guide's neuron, as some have none


def bounding_box(points: Array, rows: int) -> Box:
    """The points' bounding box, with padding."""
    padding = 0.3 if rows <= 8 else 0.08  # a few points are drawn large
    low, high = points.min(axis=0).astype(float), points.max(axis=0).astype(float)
    room = np.where(high > low, (high - low) * padding, np.maximum(np.abs(high) * 1e-6, 0.5))
    return low[0] - room[0], high[0] + room[0], low[1] - room[1], high[1] + room[1]


def straight_regions(model: Linear, box: Box, fires_at_zero: bool = False) -> Regions:
    """The regions of a linear model. Nothing is divided by a weight, so weights of 0 are safe."""
    planes = _in_unit_square(model, box)
    if len(planes) == 1:
        planes = np.vstack([np.zeros(3), planes])
    pieces = []
    for k, plane in enumerate(planes):
        ring = SQUARE
        for rival, lead in enumerate((plane - planes).tolist()):
            wins_tie = k >= rival if fires_at_zero else k <= rival
            ring = _clip(ring, lead) if any(lead) or wins_tie else []
        if len(ring) > 2:
            pieces.append((k, ring))
    return _joined(pieces, box)


def piecewise_regions(neurons: Linear, box: Box, classify: Callable[[Array], Array]) -> Regions:
    """The regions of a model whose answer changes only at these neurons' lines."""
    rings = [SQUARE]
    for plane in _in_unit_square(neurons, box):
        if plane.any():
            rings = [
                part for ring in rings for side in (plane, -plane) if len(part := _clip(ring, list(side))) > 2
            ]
    middles = _in_box(np.array([np.mean(ring, axis=0) for ring in rings]), box)
    return _joined(list(zip(classify(middles).tolist(), rings, strict=True)), box)


def _in_unit_square(model: Linear, box: Box) -> Array:
    """Each neuron's ax + by + c on the unit square, where rounding does not depend on the data's units."""
    size = np.array(box[1::2]) - box[::2]
    return np.column_stack([model.weights * size, model.biases + model.weights @ np.array(box[::2])])


def _in_box(points: Array, box: Box) -> Array:
    return np.asarray(points * (box[1] - box[0], box[3] - box[2]) + box[::2])


def _joined(pieces: list[tuple[int, list[Point]]], box: Box) -> Regions:
    """Regions from (class, polygon) pieces. An edge between two different classes is a border."""
    areas: dict[int, list[Array]] = {}
    sides: dict[Point, int] = {}
    borders = []
    for k, ring in pieces:
        closed = _in_box(np.array([*ring, ring[0]]), box)
        areas.setdefault(k, []).append(closed)
        for index, (a, b) in enumerate(zip(ring, [*ring[1:], ring[0]], strict=True)):
            # An edge is identified by the sum of its ends, which is the same from either side.
            edge = round(a[0] + b[0], 6), round(a[1] + b[1], 6)
            if a != b and sides.setdefault(edge, k) != k:
                borders.append(closed[index : index + 2])
    return Regions(areas, borders)


def _clip(ring: list[Point], plane: list[float]) -> list[Point]:
    """The part of a convex polygon in which ax + by + c ≥ 0, by Sutherland-Hodgman clipping."""
    heights = [plane[0] * x + plane[1] * y + plane[2] for x, y in ring]
    kept = []
    for index, (point, height) in enumerate(zip(ring, heights, strict=True)):
        before, height_before = ring[index - 1], heights[index - 1]
        if min(height, height_before) < 0 < max(height, height_before):
            fraction = height_before / (height_before - height)
            kept.append(
                (before[0] + fraction * (point[0] - before[0]), before[1] + fraction * (point[1] - before[1]))
            )
        if height >= 0:
            kept.append(point)
    return kept
