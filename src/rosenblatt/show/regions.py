"""The part of a picture in which each class wins."""

from dataclasses import dataclass, field

import numpy as np

from rosenblatt.engine.values import Array, Linear

Box = tuple[float, float, float, float]  # left, right, bottom, top
Point = tuple[float, float]


@dataclass(frozen=True)
class Regions:
    areas: dict[int, list[Array]]  # for each class, closed rings of points; a hole runs the other way round
    lines: list[Array]  # the borders between classes
    guides: list[Array] = field(default_factory=list)  # the lines of hidden neurons


def box_round(points: Array, padding: float = 0.08) -> Box:
    low, high = points.min(axis=0).astype(float), points.max(axis=0).astype(float)
    room = np.where(high > low, (high - low) * padding, np.maximum(np.abs(high) * 1e-6, 0.5))
    return low[0] - room[0], high[0] + room[0], low[1] - room[1], high[1] + room[1]


def straight_regions(model: Linear, box: Box, fires_at_zero: bool = False) -> Regions:
    """Cut the box along each line. Nothing is divided by a weight, so any line draws, and so does none."""
    corner, size = np.array(box[::2]), np.array(box[1::2]) - box[::2]
    # Work in the unit square, where rounding is the same whatever the data's units.
    planes = np.column_stack([model.weights * size, model.biases + model.weights @ corner])
    if len(planes) == 1:
        planes = np.vstack([np.zeros(3), planes])
    areas, borders = {}, {}
    for k, plane in enumerate(planes):
        ring = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)]
        for rival, lead in enumerate((plane - planes).tolist()):
            wins_tie = k >= rival if fires_at_zero else k <= rival
            ring = _cut(ring, lead) if any(lead) or wins_tie else []
        if len(ring) > 2:
            areas[k] = [corner + size * np.array([*ring, ring[0]])]
            for a, b in zip(ring, [*ring[1:], ring[0]], strict=True):
                if a != b and not any(a[axis] == b[axis] and a[axis] in (0, 1) for axis in (0, 1)):
                    shared_by_two = (round(a[0] + b[0], 6), round(a[1] + b[1], 6))
                    borders[shared_by_two] = corner + size * np.array([a, b])
    return Regions(areas, list(borders.values()))


def _cut(ring: list[Point], plane: list[float]) -> list[Point]:
    """The part of a convex polygon in which ax + by + c ≥ 0."""
    heights = [plane[0] * x + plane[1] * y + plane[2] for x, y in ring]
    kept = []
    for place, (point, height) in enumerate(zip(ring, heights, strict=True)):
        before, height_before = ring[place - 1], heights[place - 1]
        if min(height, height_before) < 0 < max(height, height_before):
            share = height_before / (height_before - height)
            kept.append(
                (before[0] + share * (point[0] - before[0]), before[1] + share * (point[1] - before[1]))
            )
        if height >= 0:
            kept.append(point)
    return kept
