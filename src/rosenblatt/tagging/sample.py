"""The built-in corpus: made-up sentences in which people, places and companies are tagged."""

from random import Random

SAMPLE = "names"
PATTERNS = [
    "PER lives in LOC .", "PER works for ORG in LOC .", "ORG opened an office in LOC .",
    "Yesterday PER flew from LOC to LOC .", "PER met PER at ORG .", "ORG hired PER last year .",
    "The train to LOC was late .", "She said that PER had left ORG .", "We asked PER about LOC .",
    "Is ORG larger than ORG ?", "Nobody from LOC knows PER .", "It rained on Monday .",
]  # fmt: skip
SYLLABLES = [
    "ba",
    "den",
    "el",
    "fi",
    "gor",
    "ha",
    "is",
    "ka",
    "lin",
    "mo",
    "na",
    "or",
    "ri",
    "son",
    "ta",
    "vu",
]
# Each * is a made-up word of any kind, so a tagger must learn from the context.
NAMES = {"PER": ["*", "* *"], "LOC": ["*", "*", "New *", "* Bay"], "ORG": ["*", "* Bank", "* Motors"]}


def sample_text(seed: int = 0) -> str:
    """500 sentences in CoNLL columns."""
    random, lines = Random(seed), []
    for pattern in random.choices(PATTERNS, k=500):
        for slot in pattern.split():
            if slot not in NAMES:
                lines.append(f"{slot}\tO\n")
                continue
            for index, word in enumerate(random.choice(NAMES[slot]).split()):
                made_up = "".join(random.choices(SYLLABLES, k=random.randint(2, 3))).title()
                lines.append(f"{word.replace('*', made_up)}\t{'I' if index else 'B'}-{slot}\n")
        lines.append("\n")
    return "".join(lines)
