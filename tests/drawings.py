"""Helpers that read pictures back, for the tests of anything that draws."""

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.path import Path as Outline
from PIL import Image, ImageSequence
from scipy.ndimage import binary_dilation

from rosenblatt.show.style import colour, tint


def drawn_classes(view):
    """The region in which each point lies, found from the polygons alone."""
    found = np.full(len(view.points), -1)
    for k, rings in view.regions.areas.items():
        found[sum(Outline(ring).contains_points(view.points) for ring in rings) % 2 == 1] = k
    return found


def frames_of(path):
    with Image.open(path) as image:
        return [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(image)]


def where(pixels, shade):
    """Which pixels have this colour."""
    return (np.abs(pixels - 255 * np.array(to_rgb(shade))) < 2).all(axis=2)


def regions_round_marks(pixels, classes):
    """For each class, the region whose tint most surrounds its marks, found from the pixels alone."""
    regions = [where(pixels, tint(k)) for k in range(classes)]
    near = [binary_dilation(where(pixels, colour(k)), iterations=5) for k in range(classes)]
    counts = np.array([[(marks & region).sum() for region in regions] for marks in near])
    return [int(row.argmax()) if row.any() else None for row in counts]
