// The two-input neuron. It knows nothing of the page, and tests compare each of its steps with Python's.
//
// X is a list of [x1, x2], labels a list of 0 and 1, and weights are [w1, w2, b]. Rows count from 0.
//
//   Neuron.score(weights, x)                  w·x + b, in decimal arithmetic: 0.2 + 0.1 − 0.3 is 0
//   Neuron.predict(weights, x, firesAtZero)   the class, 0 or 1
//   Neuron.learn(X, labels, settings)         { steps, weights, reason, cycle, updates, mistakes, losses, exact }
//
// The settings are those of Python's `Neuron`: rule, rate, start (weights), order, seed, firesAtZero, maxSteps.
// `losses` begins with the loss at the start. A step is
// { number, epoch, row, t, score, y, before, change, after, updated }.

// Decimals.

// Decimals as integers with a common scale: 0.5 and 2 become 5 and 20, with 1 decimal place.
export function asIntegers(values) {
  const parts = values.map((value) => {
    const [digits, exponent = 0] = String(value).split("e");
    const [whole, fraction = ""] = digits.split(".");
    return [BigInt(whole + fraction), fraction.length - Number(exponent)];
  });
  const places = Math.max(0, ...parts.map(([, own]) => own));
  return { integers: parts.map(([digits, own]) => digits * 10n ** BigInt(places - own)), places };
}

// A sum that is within rounding error of 0 is computed again exactly, since its sign decides the class.
export function score([w1, w2, b], [x1, x2]) {
  const approximate = w1 * x1 + w2 * x2 + b;
  const errorBound = 1e-14 * (Math.abs(w1 * x1) + Math.abs(w2 * x2) + Math.abs(b));
  if (!(Math.abs(approximate) < errorBound) || errorBound === Infinity) return approximate;
  const { integers: n, places } = asIntegers([w1, x1, w2, x2, b, 1]);
  return Number(`${n[0] * n[1] + n[2] * n[3] + n[4] * n[5]}e${-2 * places}`);
}

const fires = (sum, firesAtZero) => sum > 0 || (sum === 0 && firesAtZero);
export const predict = (weights, x, firesAtZero = true) => Number(fires(score(weights, x), firesAtZero));

// The order of the rows: SplitMix64, drawn as in engine/order.py.

function mix(bits) {
  let value = BigInt.asUintN(64, bits);
  value = BigInt.asUintN(64, (value ^ (value >> 30n)) * 0xbf58476d1ce4e5b9n);
  value = BigInt.asUintN(64, (value ^ (value >> 27n)) * 0x94d049bb133111ebn);
  return value ^ (value >> 31n);
}

function generateOrder(order, rows, seed, epoch) {
  const drawn = [];
  let counter = mix(mix(BigInt(seed)) + BigInt(epoch));
  const below = (limit) => Number(((mix((counter += 0x9e3779b97f4a7c15n)) >> 32n) * BigInt(limit)) >> 32n);
  for (let row = 0; row < rows; row++) {
    if (order === "shuffle") {
      const other = below(row + 1);
      drawn[row] = drawn[other];
      drawn[other] = row;
    } else drawn[row] = order === "sample" ? below(rows) : row;
  }
  return drawn;
}

// Orders are cached: shuffling takes longer than learning, and a drag needs the same orders repeatedly.
let latest = {};
function epochOrder(order, rows, seed, epoch) {
  const key = [order, rows, seed].join();
  if (latest.key !== key) latest = { key, epochs: [] };
  return (latest.epochs[epoch] ??= generateOrder(order, rows, seed, epoch));
}

// Learning. Each rule has the targets of the two classes, its output y, and the error in Δw = η·error·x.
// The last two minimise a loss, which is written in terms of the margin: the score, negated for class 0.

const difference = (t, y) => t - y;
export const RULES = {
  step: { targets: [0, 1], output: (sum, tie) => (fires(sum, tie) ? 1 : 0), error: difference },
  sign: { targets: [-1, 1], output: (sum, tie) => (fires(sum, tie) ? 1 : -1), error: difference },
  mistake: { targets: [-1, 1], output: (sum, _tie, t) => Math.sign(sum) || -t, error: (t, y) => (t === y ? 0 : t) },
  adaline: { targets: [-1, 1], output: (sum) => sum, error: difference, loss: (margin) => (1 - margin) ** 2 / 2 },
  sigmoid: {
    targets: [0, 1], output: (sum) => 1 / (1 + Math.exp(-sum)), error: difference,
    loss: (margin) => Math.max(0, -margin) + Math.log1p(Math.exp(-Math.abs(margin))),
  },
};
const SURE_DIGITS = 12;
const DEFAULTS = { rule: "step", rate: 1, start: [0, 0, 0], order: "cycle", seed: 0, firesAtZero: true, maxSteps: 20000 };

// Short decimals are scaled to integers, which are exact below 2^53. Otherwise, floating point is used.
export function learn(X, labels, given = {}) {
  const settings = { ...DEFAULTS, ...given };
  const [xPlaces, ratePlaces, startPlaces] = [X.flat(), [settings.rate], settings.start].map((list) => asIntegers(list).places);
  const wPlaces = Math.max(xPlaces + ratePlaces, startPlaces);
  const [xFactor, wFactor] = [xPlaces, wPlaces].map((places) => Number(`1e${places}`));
  const scalable = (places) => !RULES[settings.rule].loss && places <= 22; // 10^22 is the last exact power
  const exactly = scalable(xPlaces + wPlaces) && train(X, labels, settings, [xFactor, wFactor]);
  if (exactly) return exactly;
  // Starting from zero, the rate only scales the weights. So with a rate such as 1/3, they can be
  // counted in multiples of the rate.
  const inRates = scalable(2 * xPlaces) && !settings.start.some(Boolean) && train(X, labels, settings, [xFactor, xFactor / settings.rate]);
  if (!inRates) return train(X, labels, settings, null);
  return { ...inRates, exact: false, weights: withTiesKept(inRates.weights, X, settings) };
}

// Rounded weights could break a tie the wrong way, so the bias is nudged in its last digits.
function withTiesKept([w1, w2, b], X, { rule, firesAtZero }) {
  const rounding = 1e-14 * Math.max(...X.map(([x1, x2]) => Math.abs(w1 * x1) + Math.abs(w2 * x2) + Math.abs(b)));
  return [w1, w2, b + (firesAtZero && rule !== "mistake" ? rounding : -rounding)];
}

// One run, with x and w multiplied by `factors`. Returns null if the integers grew too large to be exact.
function train(X, labels, settings, factors) {
  const { order, seed, firesAtZero, maxSteps } = settings;
  const rule = RULES[settings.rule];
  const [xFactor, wFactor] = factors ?? [1, 1];
  const whole = factors ? Math.round : Number;
  const rows = X.map((x) => x.map((value) => whole(value * xFactor)));
  const rate = whole((settings.rate * wFactor) / xFactor);
  // Adding 0 turns −0 into 0.
  const unscaled = (values) => [values[0] / wFactor + 0, values[1] / wFactor + 0, values[2] / wFactor + 0];
  const run = { steps: [], weights: settings.start, reason: null, cycle: null, updates: 0, mistakes: [], losses: [], exact: Boolean(factors) };
  let w = settings.start.map((weight) => whole(weight * wFactor));
  let largest = 0;

  const sumOf = (x) => w[0] * x[0] + w[1] * x[1] + w[2] * xFactor;
  function takeStep(row, epoch) {
    const [x, t, before] = [rows[row], rule.targets[labels[row]], run.weights];
    const sum = sumOf(x);
    const y = rule.output(sum, firesAtZero, t);
    const size = rate * rule.error(t, y, sum);
    const change = [size * x[0], size * x[1], size * xFactor]; // Δw = η(t − y)x, Δb = η(t − y)
    largest = Math.max(largest, Math.abs(w[0] * x[0]) + Math.abs(w[1] * x[1]) + Math.abs(w[2] * xFactor));
    if (size) {
      w = [w[0] + change[0], w[1] + change[1], w[2] + change[2]];
      run.weights = unscaled(w);
      run.updates++;
    }
    const wrong = rule.loss ? Number(fires(sum, firesAtZero)) !== labels[row] : size !== 0;
    run.mistakes[epoch - 1] = (run.mistakes[epoch - 1] ?? 0) + wrong;
    run.steps.push({
      number: run.steps.length + 1, epoch, row, t, score: sum / (xFactor * wFactor) + 0, y,
      before, change: unscaled(change), after: run.weights, updated: size !== 0,
    });
  }
  // Returns false if a score grew too large.
  function takeEpoch(maxScore = Infinity) {
    const epoch = run.mistakes.length + 1;
    for (const row of epochOrder(order, X.length, seed, epoch - 1).slice(0, maxSteps - run.steps.length)) {
      if (Math.abs(sumOf(rows[row])) >= maxScore) return false;
      takeStep(row, epoch);
    }
    return true;
  }
  const isRight = (x, t) => rule.output(sumOf(x), firesAtZero, t) === t;
  const isSeparated = () => rows.every((x, row) => isRight(x, rule.targets[labels[row]]));

  if (!X.length) return { ...run, reason: "separated" };
  if (rule.loss) {
    trainUntilConverged(run, takeEpoch, X, labels, settings);
    return withoutNoise(run, X, settings);
  }
  trainUntilNoMistakes(run, takeEpoch, isSeparated, X.length, maxSteps);
  return factors && Math.max(largest, ...w.map(Math.abs)) >= 2 ** 53 ? null : run;
}

// Rounds away floating-point error, so that what cancels on paper is 0. As in engine/replay.py, the size of
// the numbers that go into a score decides how many decimal places can be trusted.
function withoutNoise(run, X, { rule, rate, firesAtZero }) {
  const largest = [...[0, 1].map((j) => Math.max(1, ...X.map((x) => Math.abs(x[j])))), 1];
  const sizeOf = (weights) => weights.reduce((sum, weight, j) => sum + Math.abs(weight) * largest[j], 0) + Math.min(1, rate);
  const trusted = (value, size) => Number(value.toFixed(Math.max(0, Math.min(100, SURE_DIGITS - Math.floor(Math.log10(size)))))) + 0;
  const cleaned = (values, like = values) => values.map((value, j) => trusted(value, sizeOf(like) / largest[j]));
  // A drag learns thousands of steps and shows few, so each is cleaned only when it is read.
  const steps = run.steps.map((step) => ({
    ...step,
    get score() { return trusted(step.score, sizeOf(step.before)); },
    get y() { return RULES[rule].output(this.score, firesAtZero); },
    get before() { return cleaned(step.before); },
    get change() { return cleaned(step.change, step.after); },
    get after() { return cleaned(step.after); },
  }));
  return { ...run, steps, weights: cleaned(run.weights) };
}

// Stop after an epoch with no mistake, or when the weights repeat. As in engine/stopping.py, a long run
// is checked less often.
function trainUntilNoMistakes(run, takeEpoch, isSeparated, length, maxSteps) {
  const seen = new Map([[run.weights.join(), 0]]);
  while (!run.reason) {
    const updatesBefore = run.updates;
    for (let left = 1 + Math.floor(run.mistakes.length / 8); left && run.steps.length < maxSteps; left--) takeEpoch();
    const [epoch, key, complete] = [run.mistakes.length, run.weights.join(), run.steps.length % length === 0];
    if (complete && run.mistakes.at(-1) === 0 && isSeparated()) {
      run.reason = "separated";
      run.mistakes.length = run.mistakes.findLastIndex(Boolean) + 2;
      run.steps.length = run.mistakes.length * length;
    } else if (complete && run.updates > updatesBefore && seen.has(key)) {
      Object.assign(run, { reason: "cycle", cycle: [seen.get(key), epoch] });
    } else if (run.steps.length >= maxSteps) {
      run.reason = isSeparated() ? "separated" : "max_iter";
    }
    if (run.updates > updatesBefore) seen.set(key, epoch);
  }
}

// Stop when the loss has stopped falling, or has diverged. The limits are those of engine/descent.py.
function trainUntilConverged(run, takeEpoch, X, labels, { rule, rate, maxSteps }) {
  const { loss } = RULES[rule];
  const marginsOf = ([w1, w2, b]) => X.map(([x1, x2], row) => (2 * labels[row] - 1) * (w1 * x1 + w2 * x2 + b));
  const meanLoss = (margins) => margins.reduce((sum, margin) => sum + loss(margin), 0) / margins.length;
  const atStart = marginsOf(run.weights);
  const tooHigh = 2 * Math.max(meanLoss(atStart), loss(0));
  const maxScore = rule === "adaline" ? 1000 * Math.max(1, ...atStart.map(Math.abs)) : Infinity;
  const tolerance = 1e-4 * Math.min(1, rate * X.length);
  let [bestLoss, stalledEpochs] = [Infinity, 0];
  run.losses.push(meanLoss(atStart));
  while (!run.reason) {
    const finished = takeEpoch(maxScore);
    const margins = marginsOf(run.weights);
    const currentLoss = meanLoss(margins);
    if (run.losses.length <= run.mistakes.length) run.losses.push(currentLoss);
    [bestLoss, stalledEpochs] = currentLoss < bestLoss - tolerance ? [currentLoss, 0] : [bestLoss, stalledEpochs + 1];
    if (!finished) run.reason = "diverged";
    else if (rule === "sigmoid" && Math.min(...margins) > Math.log(9)) run.reason = "separated";
    else if (stalledEpochs === 20) run.reason = currentLoss > tooHigh ? "diverged" : currentLoss > run.losses[0] + 1e-12 ? "stalled" : "converged";
    else if (run.steps.length >= maxSteps) run.reason = "max_iter";
  }
}
