// Converts a lesson and its result to a run, in the form that Python gives to the replay page.
import { splitRectangle } from "../shared/line.js";
import * as Neuron from "../shared/neuron.js";
import { FLOAT_DIGITS, formatNumber, rounded, roundedAsOnPaper } from "../shared/text.js";
import { labelsIn, live, PAGE, pointNumbers, tieFires, wrongRows } from "./lesson.js";

const FIRST_STEPS = 300, LATER_UPDATES = 100, CURVE_POINTS = 400;

// Exact numbers keep all their digits, and others are rounded as `--steps` rounds them.
const shortened = (value, exact) => (exact ? value : roundedAsOnPaper(value));
export const formatValue = (value, exact) => formatNumber(shortened(value, exact));
const evenlySpaced = (list, limit) => (list.length <= limit ? list : Array.from({ length: limit }, (_, i) => list[Math.round((i * (list.length - 1)) / (limit - 1))]));

// The weights, rounded to the fewest digits that still classify every point in the same way.
export function shortestWeights(weights, lesson, exact) {
  const wrong = String(wrongRows(lesson, weights));
  const candidates = exact ? [] : [weights.map(roundedAsOnPaper), ...[8, 12, 15].map((digits) => weights.map((weight) => rounded(weight, digits)))];
  return candidates.find((shorter) => String(wrongRows(lesson, shorter)) === wrong) ?? weights;
}

// Splits the lesson's plot along the boundary, as `splitRectangle` does.
export function splitBox(weights, lesson) {
  const [left, right, bottom, top] = lesson.box;
  const corners = [[left, bottom], [right, bottom], [right, top], [left, top]];
  return splitRectangle(corners, weights, tieFires(lesson));
}

// Positions as fractions of the plot, in one flat list.
const toFractions = (positions, [left, right, bottom, top]) => positions.flatMap(([x, y]) => [(x - left) / (right - left), (y - bottom) / (top - bottom)]);

// A view is computed lazily, since a drag draws just one of hundreds.
function viewOf(weights, lesson) {
  const { box } = lesson;
  return {
    points: 0, guides: [], misplaced: 0,
    normal: [weights[0] * (box[1] - box[0]), weights[1] * (box[3] - box[2])],
    get areas() {
      return Object.fromEntries(splitBox(weights, lesson).sides.flatMap((side, k) => (side.length ? [[k, [toFractions(side, box)]]] : [])));
    },
    get lines() {
      const { ends } = splitBox(weights, lesson);
      return ends.length ? [toFractions(ends, box)] : [];
    },
    get wrong() {
      return wrongRows(lesson, weights).length;
    },
  };
}

export function replayOf(lesson, result, proof) {
  const { exact } = result;
  const { targets, loss } = Neuron.RULES[lesson.rule];
  const later = lesson.quiz ? [] : result.steps.slice(FIRST_STEPS).filter((step) => step.updated);
  const steps = [...result.steps.slice(0, lesson.quiz ? live.marks.length : FIRST_STEPS), ...evenlySpaced(later, LATER_UPDATES)];
  const views = [];
  const addView = (weights) => {
    views.push(viewOf(weights, lesson));
    return views.length - 1;
  };
  const brief = (values) => values.map((value) => shortened(value, exact));
  const staticFrame = (weights) => {
    const [w1, w2, b] = shortestWeights(weights, lesson, exact);
    return { view: addView(weights), point: null, neurons: [{ k: 0, w: [w1, w2], b }] };
  };
  const frameOf = (step) => ({
    view: addView(step.after), previous: addView(step.before), point: step.row,
    step: step.number, epoch: step.epoch, updated: step.updated, x: brief(lesson.points[step.row].slice(0, 2)),
    get neurons() {
      const [w1, w2, b] = brief(step.before);
      const [dw1, dw2, db] = brief(step.change);
      const [new1, new2, newB] = brief(step.after);
      const [score, y] = brief([step.score, step.y]);
      return [{ k: 0, w: [w1, w2], b, score, t: step.t, y, ...(step.updated && { dw: [dw1, dw2], db, newW: [new1, new2], newB }) }];
    },
  });
  // A quiz's run ends where the student has got to, so that nothing can give away the rest.
  const final = lesson.quiz ? steps.at(-1)?.after ?? lesson.start : result.weights;
  const curve = loss ? [...result.losses.entries()] : result.mistakes.map((count, epoch) => [epoch + 1, count]);
  const losses = result.losses.length ? [result.losses[0], result.losses.at(-1)] : null;
  return {
    title: lesson.title,
    classes: lesson.classes.map((name, k) => ({ name, ...PAGE.styles[k] })),
    inputs: lesson.inputs, totalInputs: 2,
    labels: labelsIn(lesson), rows: pointNumbers(lesson), totalRows: lesson.points.length,
    resolution: 1,
    panels: [{
      axes: lesson.inputs, derived: false, box: lesson.box, arrangements: [toFractions(lesson.points, lesson.box)], views,
      values: [lesson.box], // given the points, a gate would get ticks only at 0 and 1
      wrongAtEnd: lesson.quiz ? [] : wrongRows(lesson, final),
    }],
    frames: [staticFrame(lesson.start), ...steps.map(frameOf), staticFrame(final)],
    steps: lesson.quiz ? steps.length : result.steps.length,
    rounded: !exact && FLOAT_DIGITS,
    unit: "point",
    rule: {
      name: lesson.rule, targets, rate: lesson.rate, margin: 0, joint: false, learnsBias: true, adjusted: false,
      tie: lesson.rule === "mistake" ? "mistake" : lesson.firesAtZero ? "fires" : "silent",
    },
    stop: { reason: result.reason, cycle: result.cycle, kept: "last", updates: result.updates, losses },
    curveOf: loss ? "loss" : "mistakes",
    curve: curve.length ? evenlySpaced(curve, CURVE_POINTS) : [[0, 0]],
    verdict: lesson.quiz ? null : proof,
  };
}
