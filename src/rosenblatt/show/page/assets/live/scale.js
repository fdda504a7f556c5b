// Standardising the points, and advice for a run that fails although it need not.
import { byId } from "../shared/dom.js";
import * as Neuron from "../shared/neuron.js";
import { rounded, say, truncated } from "../shared/text.js";
import { boxAround, learnLesson, LIMITS, live, wrongRows } from "./lesson.js";

// Round numbers near the mean and the standard deviation. The scale is 1, 2 or 5 times a power of ten,
// so decimals stay exact decimals, and the proof is of the same points.
function centreAndScale(values) {
  const mean = (list) => list.reduce((sum, value) => sum + value, 0) / list.length;
  const average = mean(values);
  if (values.every((value) => value === values[0])) return { centre: values[0], scale: 1 };
  const deviation = Math.sqrt(mean(values.map((value) => (value - average) ** 2))) || 1;
  const power = Number(`1e${Math.floor(Math.log10(deviation))}`);
  const scale = rounded(power * [1, 2, 5, 10].find((factor) => 1.5 * factor * power >= deviation), 1);
  return { centre: rounded(Math.round(average / power) * power, 15), scale };
}
const scalesOf = (lesson) => [0, 1].map((axis) => centreAndScale(lesson.points.map((point) => point[axis])));

// The changes that standardise a lesson. The names of the axes say what was done.
export function standardised(lesson) {
  const scales = scalesOf(lesson);
  const convert = (value, { centre, scale }) => {
    const { integers, places } = Neuron.asIntegers([value, centre]);
    return rounded(Number(`${integers[0] - integers[1]}e${-places}`) / scale, 15);
  };
  const rename = (name, { centre, scale }) => {
    const centred = centre ? `(${name} ${centre < 0 ? "+" : "−"} ${Math.abs(centre)})` : name;
    return truncated(scale === 1 ? centred : `${centred} / ${scale}`, LIMITS.name);
  };
  const points = lesson.points.map(([x1, x2, label]) => [convert(x1, scales[0]), convert(x2, scales[1]), label]);
  return { title: lesson.title, inputs: lesson.inputs.map((name, axis) => rename(name, scales[axis])), points, box: boxAround(points) };
}

// The scale is blamed only if it is far from standard, and the same settings do succeed on standardised points.
function isScaleTheCause({ lesson, result, proof }) {
  const diverged = result.reason === "diverged";
  if (!diverged && !(proof.separable && wrongRows(lesson, result.weights).length)) return false;
  if (scalesOf(lesson).every(({ centre, scale }) => Math.abs(centre) <= 2 * scale && scale >= 0.2 && scale <= 2)) return false;
  const other = { ...lesson, ...standardised(lesson) };
  const { reason, weights } = learnLesson(other);
  return reason !== "diverged" && (diverged || !wrongRows(other, weights).length);
}

// The verdict of `isScaleTheCause` for each result, since it may take a second run.
const blamesScale = new WeakMap();

export function drawAdvice() {
  if (live.drag) return; // a second run would slow the drag down
  const { lesson, result, proof } = live;
  if (!blamesScale.has(result)) blamesScale.set(result, isScaleTheCause(live));
  const isScale = blamesScale.get(result);
  const needsSteps = proof.separable && result.reason === "max_iter" && !Neuron.RULES[lesson.rule].loss;
  const aboutSteps = lesson.maxSteps < LIMITS.steps ? say("liveMoreSteps") : say("liveNarrowGap", LIMITS.steps);
  byId("advice").hidden = !isScale && !needsSteps;
  byId("advice-text").textContent = isScale ? say("liveScale") : aboutSteps;
  byId("take-advice").hidden = !isScale;
}
