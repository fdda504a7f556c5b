// A lesson and its result, in the form in which Python gives a run to the replay page's scripts.
const FIRST_STEPS = 300, LATER_UPDATES = 100, CURVE_POINTS = 400;

// Exact numbers whole, and others to 5 digits.
const shortened = (value, exact) => (exact ? value : rounded(value, 5));
const written = (value, exact) => number(shortened(value, exact));
const evenly = (list, most) => (list.length <= most ? list : Array.from({ length: most }, (_, i) => list[Math.round((i * (list.length - 1)) / (most - 1))]));

// Weights with no more digits than it takes to classify every point as they do.
function faithful(weights, lesson, exact) {
  const wrong = String(wrongRows(lesson, weights));
  const candidates = (exact ? [] : [5, 6, 8, 12, 15]).map((digits) => weights.map((weight) => rounded(weight, digits)));
  return candidates.find((shorter) => String(wrongRows(lesson, shorter)) === wrong) ?? weights;
}

// How a line cuts the box: the corners of each class's side, and the line's two ends, with class 1 to their left.
function splitBox(weights, lesson) {
  const [left, right, bottom, top] = lesson.box;
  const corners = [[left, bottom], [right, bottom], [right, top], [left, top]];
  const [sides, ends] = [[[], []], []];
  corners.forEach((corner, i) => {
    const next = corners[(i + 1) % 4];
    const [here, there] = [corner, next].map((place) => Neuron.score(weights, place));
    const [from, to] = [corner, next].map((place) => Neuron.predict(weights, place, tieFires(lesson)));
    sides[from].push(corner);
    if (from === to) return;
    ends[from] = corner.map((value, axis) => value + ((next[axis] - value) * here) / (here - there));
    for (const side of sides) side.push(ends[from]);
  });
  return { sides, ends };
}

// Places as shares of the box, in one flat list.
const inShares = (places, [left, right, bottom, top]) => places.flatMap(([x, y]) => [(x - left) / (right - left), (y - bottom) / (top - bottom)]);

// A view is worked out only when it is drawn, since a drag draws just one of hundreds.
function viewOf(weights, lesson) {
  const { box } = lesson;
  return {
    points: 0, guides: [], misplaced: 0,
    normal: [weights[0] * (box[1] - box[0]), weights[1] * (box[3] - box[2])],
    get areas() {
      return Object.fromEntries(splitBox(weights, lesson).sides.flatMap((side, k) => (side.length ? [[k, [inShares(side, box)]]] : [])));
    },
    get lines() {
      const { ends } = splitBox(weights, lesson);
      return ends.length ? [inShares(ends, box)] : [];
    },
    get wrong() {
      return wrongRows(lesson, weights).length;
    },
  };
}

function replayOf(lesson, result, proof) {
  const { exact } = result;
  const { targets, loss } = Neuron.RULES[lesson.rule];
  const later = lesson.quiz ? [] : result.steps.slice(FIRST_STEPS).filter((step) => step.updated);
  const steps = [...result.steps.slice(0, lesson.quiz ? live.answered : FIRST_STEPS), ...evenly(later, LATER_UPDATES)];
  const views = [];
  const addView = (weights) => views.push(viewOf(weights, lesson)) - 1;
  const brief = (values) => values.map((value) => shortened(value, exact));
  const still = (weights) => {
    const [w1, w2, b] = faithful(weights, lesson, exact);
    return { view: addView(weights), point: null, neurons: [{ k: 0, w: [w1, w2], b }] };
  };
  const frameOf = (step) => ({
    view: addView(step.after), previous: addView(step.before), point: step.row,
    step: step.number, epoch: step.epoch, updated: step.updated, x: lesson.points[step.row].slice(0, 2),
    get neurons() {
      const [[w1, w2, b], [dw1, dw2, db], [new1, new2, newB], [score, y]] = [step.before, step.change, step.after, [step.score, step.y]].map(brief);
      return [{ k: 0, w: [w1, w2], b, score, t: step.t, y, ...(step.updated && { dw: [dw1, dw2], db, newW: [new1, new2], newB }) }];
    },
  });
  // A quiz's run ends where the student has got to, so that nothing can give away the rest.
  const final = lesson.quiz ? steps.at(-1)?.after ?? lesson.start : result.weights;
  const curve = (loss ? result.losses : result.mistakes).map((value, epoch) => [epoch + 1, value]);
  return {
    title: lesson.title,
    classes: lesson.classes.map((name, k) => ({ name, ...PAGE.styles[k] })),
    inputs: lesson.inputs, totalInputs: 2,
    labels: labelsIn(lesson), rows: lesson.points.map((_, row) => row + 1), totalRows: lesson.points.length,
    resolution: 1,
    panels: [{
      axes: lesson.inputs, derived: false, box: lesson.box, arrangements: [inShares(lesson.points, lesson.box)], views,
      values: [lesson.box], // not the points: a gate would get ticks only at 0 and 1
      wrongAtEnd: lesson.quiz ? [] : wrongRows(lesson, final),
    }],
    frames: [still(lesson.start), ...steps.map(frameOf), still(final)],
    steps: lesson.quiz ? steps.length : result.steps.length,
    rounded: !exact,
    rule: {
      name: lesson.rule, targets, rate: lesson.rate, margin: 0, joint: false, learnsBias: true, adjusted: false,
      tie: lesson.rule === "mistake" ? "mistake" : lesson.firesAtZero ? "fires" : "silent",
    },
    stop: { reason: result.reason, cycle: result.cycle, kept: "last", updates: result.updates },
    curveOf: loss ? "loss" : "mistakes",
    curve: curve.length ? evenly(curve, CURVE_POINTS) : [[0, 0]],
    verdict: lesson.quiz ? null : proof,
  };
}
