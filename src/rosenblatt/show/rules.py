"""What a picture says of the rule by which a neuron learnt."""

from dataclasses import dataclass

from rosenblatt.base.text import number, printable
from rosenblatt.engine.perceptron import Rule
from rosenblatt.show.geometry.scene import Scene
from rosenblatt.show.words import Language, Phrase, say


@dataclass(frozen=True, kw_only=True)
class RuleScene(Scene):
    """The scene of a rule other than the step rule, whose formula and targets the picture must state."""

    rule: Rule


def rule_lines(scene: Scene, lang: Language) -> list[str]:
    """The rule's name, output and formula."""
    if not isinstance(scene, RuleScene):
        return []
    name, rate = scene.rule.name, number(scene.rule.rate)
    output = Phrase("namedRule", Phrase(f"name_{name}"), Phrase(f"output_{name}"))
    return [say(output, lang), say(Phrase(f"formula_{name}", rate), lang)]


def legend_names(scene: Scene) -> list[str]:
    """The classes, each with its target if a lone neuron has a rule to state."""
    names = [printable(name, 24) for name in scene.names.classes]
    if isinstance(scene, RuleScene) and len(names) == 2:
        return [f"{name}\n(t = {number(t)})" for name, t in zip(names, scene.rule.targets, strict=True)]
    return names


def loss_name(scene: Scene) -> Phrase | None:
    """What the curve measures, if it is a loss."""
    return Phrase(f"loss_{scene.rule.name}") if isinstance(scene, RuleScene) and scene.rule.descends else None
