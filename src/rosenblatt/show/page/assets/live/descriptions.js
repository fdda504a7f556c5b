// The lesson's settings and its verdict in words, for the page, the quiz and the worksheet.
import { byId } from "../shared/dom.js";
import * as Neuron from "../shared/neuron.js";
import { formatNumber, say } from "../shared/text.js";
import { formatValue } from "./frames.js";
import { labelsIn, live, pointNumbers } from "./lesson.js";

const choiceText = (id, value) => [...byId(id).options].find((option) => option.value === String(value)).textContent;
export const weightsText = ([w1, w2, b], exact = true) => `w = (${formatValue(w1, exact)}, ${formatValue(w2, exact)}), b = ${formatValue(b, exact)}`;

// The sentences that state the learning rule.
export function ruleInWords({ rule, rate, firesAtZero: fires }) {
  const tie = ["step", "sign"].includes(rule) ? say(fires ? "liveTieHigh" : "liveTieLow", formatNumber(Neuron.RULES[rule].targets[Number(fires)])) : "";
  return [say(`output_${rule}`), tie, say(`formula_${rule}`, formatNumber(rate))].filter(Boolean);
}

// The settings as [name, value] pairs.
export function settingsOf(lesson) {
  return [
    [say("ruleName"), choiceText("rule", lesson.rule)],
    [say("liveRate"), formatNumber(lesson.rate)],
    [say("liveStart"), weightsText(lesson.start)],
    [say("liveOrder"), choiceText("order", lesson.order) + (lesson.order === "cycle" ? "" : ` (${say("liveSeed")} ${lesson.seed})`)],
    [say("liveTie"), choiceText("tie", lesson.rule === "mistake" ? "mistake" : lesson.firesAtZero)],
  ];
}

export function verdictInWords() {
  if (!live.lesson.points.length) return say("liveEmpty");
  if (new Set(labelsIn(live.lesson)).size === 1) return say("liveOneClass");
  if (live.proof.separable) return say("liveYes");
  const numbers = pointNumbers(live.lesson);
  const [few, many] = live.proof.witness.map((rows) => rows.map((row) => numbers[row])).sort((a, b) => a.length - b.length);
  if (few.length === 2) return say("liveCrossing", ...few, ...many);
  // Otherwise, one point lies on a point, a segment or a triangle of the other class.
  return say(many.length === 1 ? "liveSamePlace" : many.length === 2 ? "liveBetween" : "liveInside", ...few, ...many);
}
