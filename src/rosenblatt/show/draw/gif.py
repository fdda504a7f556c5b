"""A scene as an animated GIF.

The axes are drawn once. Each frame redraws only what moves, and all frames share one palette.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.font_manager import findfont, get_font
from PIL import Image, ImageDraw, ImageFont

from rosenblatt.base.arrays import Array
from rosenblatt.show.draw.plot import LINE_HEIGHT, captions, default_style, japanese_font, lay_out
from rosenblatt.show.geometry.scene import Scene
from rosenblatt.show.style import COLOURS, FAINT, GOOD, INK, tint
from rosenblatt.show.words import Language

HEIGHT, DPI = 4.8, 100
MARGIN = 12
TOTAL_MS, FASTEST_MS, SLOWEST_MS, LAST_FRAME_MS = 12_000, 80, 700, 3_000


@default_style()
def write_gif(scene: Scene, path: Path, lang: Language) -> None:
    frame_ms = int(np.clip(TOTAL_MS / len(scene.frames), FASTEST_MS, SLOWEST_MS))
    frame_ms -= frame_ms % 10  # a GIF counts in hundredths of a second
    durations = [frame_ms] * (len(scene.frames) - 1) + [LAST_FRAME_MS]
    frames = _frames(scene, lang)
    next(frames).save(
        path, "GIF", save_all=True, append_images=frames, duration=durations, loop=0, optimize=False
    )


def _frames(scene: Scene, lang: Language) -> Iterator[Image.Image]:
    figure, panels = lay_out(scene, (6.4 + 3.6 * (len(scene.panels) - 1), HEIGHT), DPI, lang)
    canvas: Any = figure.canvas  # Matplotlib gives the Agg canvas no types
    canvas.draw()
    background, renderer = canvas.copy_from_bbox(figure.bbox), canvas.get_renderer()
    palette = _palette(len(scene.names.classes))
    for frame in scene.frames:
        canvas.restore_region(background)
        for artists in panels:
            for artist in artists.update(frame):
                artist.draw(renderer)
        image = Image.frombytes("RGB", canvas.get_width_height(), canvas.buffer_rgba(), "raw", "RGBX")
        is_last = frame is scene.frames[-1]
        heading, equation, notes = captions(scene, frame, lang, longest_title=20)
        solved = is_last and np.array_equal(scene.panels[0].views[frame.view].predicted, scene.labels)
        accent = GOOD if solved else INK
        _write(image, heading, 8, 16, accent)
        _write(image, equation, 34, 14, INK)
        for line, note in enumerate(reversed(notes)):
            _write(image, note, image.height - 22 - round(line * LINE_HEIGHT * DPI), 12, FAINT)
        if is_last:
            ImageDraw.Draw(image).rectangle(
                (0, 0, image.width - 1, image.height - 1), outline=accent, width=4
            )
        yield image.quantize(palette=palette, dither=Image.Dither.NONE)


def _palette(classes: int) -> Image.Image:
    """The colours in use, and the gradients between them that anti-aliasing needs."""
    used = range(min(classes, len(COLOURS)))
    gradients = [(INK, "white", 16), (GOOD, "white", 8)]
    for k in used:
        gradients += [(COLOURS[k], "white", 7), (INK, tint(k), 7)]
    colours = np.vstack([np.linspace(to_rgb(start), to_rgb(end), steps) for start, end, steps in gradients])
    # Pillow matches colours coarsely, and would swap white or a tint for any close neighbour.
    flat = np.array([to_rgb("white"), *(to_rgb(tint(k)) for k in used)])
    colours = colours[np.abs(colours[:, None] - flat).max(axis=2).min(axis=1) > 0.04]
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.rint(np.vstack([flat, colours]) * 255).astype(np.uint8).tobytes())
    return palette


def _write(image: Image.Image, text: str, top: int, size: int, colour: str) -> None:
    """Draw a line of text from cached glyphs. In Matplotlib it would take most of the frame's time."""
    if text:
        letters = np.hstack([_letter(character, size) for character in text])
        if letters.shape[1] > image.width - 2 * MARGIN and size > 9:
            _write(image, text, top + 1, size - 1, colour)
        else:
            image.paste(colour, (MARGIN, top), Image.fromarray(letters))


@cache
def _letter(character: str, size: int) -> Array:
    latin = findfont("DejaVu Sans")
    font = _font(str(latin if get_font(latin).get_char_index(ord(character)) else japanese_font()), size)
    mask = Image.new("L", (max(1, round(font.getlength(character))), size * 3 // 2))
    ImageDraw.Draw(mask).text((0, size), character, fill=255, font=font, anchor="ls")
    return np.asarray(mask)


@cache
def _font(path: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size)
