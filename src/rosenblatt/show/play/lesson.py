"""A lesson, and the page that starts from it. Its scripts are in `assets/`, beside the replay page's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rosenblatt.base.text import printable
from rosenblatt.engine.textbook import Textbook
from rosenblatt.show.page.document import SHARED_SCRIPTS, STYLE, document
from rosenblatt.show.style import colour, shape
from rosenblatt.show.words import Language, Phrase, say

ASSETS = Path(__file__).with_name("assets")
SCRIPTS = [
    "neuron.js", "lesson.js", "paste.js", "frames.js", "editor.js", "compare.js", "quiz.js", "sheet.js",
    "settings.js", "main.js",
]  # fmt: skip
# The page learns again at every move of a drag, and these keep that quick.
MAX_POINTS, DEFAULT_STEPS, MAX_STEPS = 1000, 20_000, 100_000
MAX_VALUE = 1e12
MAX_SEED = 2**53 - 1  # the last whole number that JavaScript holds exactly
MAX_NAME = 80

Points = Sequence[Sequence[float]]  # x1, x2 and the class, 0 or 1


@dataclass(frozen=True)
class Lesson:
    """The points that the page opens with, and their names."""

    points: Points
    title: str = ""
    inputs: Sequence[str] = ("x1", "x2")
    classes: Sequence[str] = ("0", "1")


def play_html(
    lesson: Lesson, textbook: Textbook, examples: Mapping[str, Points], lang: Language | None
) -> str:
    """The page. `examples` are the points behind its menu of other lessons."""
    title = printable(lesson.title, MAX_NAME)
    opening = {
        "title": title,
        "inputs": [printable(name, MAX_NAME) for name in lesson.inputs],
        "classes": [printable(name, MAX_NAME) for name in lesson.classes],
        "points": lesson.points,
        "rule": textbook.rule,
        "rate": float(textbook.rate),
        "start": textbook.starting_weights(1, 2)[0].tolist(),
        "order": textbook.order,
        "seed": int(textbook.seed),
        "firesAtZero": bool(textbook.fires_at_zero),
        "maxSteps": int(textbook.max_steps or DEFAULT_STEPS),
    }
    return document(
        ASSETS / "play.html",
        [STYLE, ASSETS / "play.css"],
        [*SHARED_SCRIPTS, *(ASSETS / name for name in SCRIPTS)],
        title or say(Phrase("untitled"), lang or "en"),
        {
            "lesson": opening,
            "examples": examples,
            "styles": [{"colour": colour(k), "shape": shape(k)} for k in (0, 1)],
            "limits": {"points": MAX_POINTS, "steps": MAX_STEPS, "value": MAX_VALUE, "name": MAX_NAME},
        },
        lang,
    )
