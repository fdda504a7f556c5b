// The two-input neuron, and the proof in the plane. It knows nothing of the page, and tests hold it to Python.
//
// X is a list of [x1, x2], labels a list of 0 and 1, and weights are [w1, w2, b]. Rows count from 0.
//
//   Neuron.score(weights, x)                  w·x + b, as on paper: 0.2 + 0.1 − 0.3 is 0
//   Neuron.predict(weights, x, firesAtZero)   the class, 0 or 1
//   Neuron.learn(X, labels, settings)         { steps, weights, reason, cycle, updates, mistakes, losses, exact }
//   Neuron.separability(X, labels)            { separable: true, line: weights }, or
//                                             { separable: false, witness: [rows of class 0, rows of class 1] }
//
// The settings are those of Python's `Neuron`: rule, rate, start (weights), order, seed, firesAtZero, maxSteps.
// A step is { number, epoch, row, t, score, y, before, change, after, updated }.
/* exported Neuron */
const Neuron = (() => {
  // Decimals.

  // Numbers as they were typed, in one unit: 0.5 and 2 are 5 and 20, with 1 place.
  function asIntegers(values) {
    const parts = values.map((value) => {
      const [digits, exponent = 0] = String(value).split("e");
      const [whole, fraction = ""] = digits.split(".");
      return [BigInt(whole + fraction), fraction.length - Number(exponent)];
    });
    const places = Math.max(0, ...parts.map(([, own]) => own));
    return { integers: parts.map(([digits, own]) => digits * 10n ** BigInt(places - own)), places };
  }

  function score([w1, w2, b], [x1, x2]) {
    const rough = w1 * x1 + w2 * x2 + b;
    const doubt = 1e-14 * (Math.abs(w1 * x1) + Math.abs(w2 * x2) + Math.abs(b));
    if (!(Math.abs(rough) < doubt) || doubt === Infinity) return rough;
    const { integers: n, places } = asIntegers([w1, x1, w2, x2, b, 1]);
    return Number(`${n[0] * n[1] + n[2] * n[3] + n[4] * n[5]}e${-2 * places}`);
  }

  const fires = (sum, firesAtZero) => sum > 0 || (sum === 0 && firesAtZero);
  const predict = (weights, x, firesAtZero = true) => Number(fires(score(weights, x), firesAtZero));

  // The order of the rows: SplitMix64, drawn as in engine/order.py.

  function mix(bits) {
    let value = BigInt.asUintN(64, bits);
    value = BigInt.asUintN(64, (value ^ (value >> 30n)) * 0xbf58476d1ce4e5b9n);
    value = BigInt.asUintN(64, (value ^ (value >> 27n)) * 0x94d049bb133111ebn);
    return value ^ (value >> 31n);
  }

  function drawOrder(order, rows, seed, epoch) {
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

  // Drawing takes longer than learning, and a drag asks for the same orders again and again.
  let latest = {};
  function epochOrder(order, rows, seed, epoch) {
    const key = [order, rows, seed].join();
    if (latest.key !== key) latest = { key, epochs: [] };
    return (latest.epochs[epoch] ??= drawOrder(order, rows, seed, epoch));
  }

  // Learning. Each rule has the targets of the two classes, its output y, and the error in Δw = η·error·x.
  // The last two descend a loss, which is written in terms of the margin: the score, negated for class 0.

  const difference = (t, y) => t - y;
  const RULES = {
    step: { targets: [0, 1], output: (sum, tie) => (fires(sum, tie) ? 1 : 0), error: difference },
    sign: { targets: [-1, 1], output: (sum, tie) => (fires(sum, tie) ? 1 : -1), error: difference },
    mistake: { targets: [-1, 1], output: (sum, tie, t) => Math.sign(sum) || -t, error: (t, y) => (t === y ? 0 : t) },
    adaline: { targets: [-1, 1], output: (sum) => sum, error: difference, loss: (margin) => (1 - margin) ** 2 / 2 },
    sigmoid: {
      targets: [0, 1], output: (sum) => 1 / (1 + Math.exp(-sum)), error: difference,
      loss: (margin) => Math.max(0, -margin) + Math.log1p(Math.exp(-Math.abs(margin))),
    },
  };
  const DEFAULTS = { rule: "step", rate: 1, start: [0, 0, 0], order: "cycle", seed: 0, firesAtZero: true, maxSteps: 20000 };

  // Short decimals are scaled to whole numbers, which are exact below 2^53. Failing that, floats are used.
  function learn(X, labels, given = {}) {
    const settings = { ...DEFAULTS, ...given };
    const [xPlaces, ratePlaces, startPlaces] = [X.flat(), [settings.rate], settings.start].map((list) => asIntegers(list).places);
    const wPlaces = Math.max(xPlaces + ratePlaces, startPlaces);
    const [xFactor, wFactor] = [xPlaces, wPlaces].map((places) => Number(`1e${places}`));
    const scalable = (places) => !RULES[settings.rule].loss && places <= 22; // 10^22 is the last exact power
    const exactly = scalable(xPlaces + wPlaces) && train(X, labels, settings, [xFactor, wFactor]);
    if (exactly) return exactly;
    // From zero, the rate only scales the weights. So count them in units of a long rate such as 1/3.
    const inRates = scalable(2 * xPlaces) && !settings.start.some(Boolean) && train(X, labels, settings, [xFactor, xFactor / settings.rate]);
    if (!inRates) return train(X, labels, settings, null);
    return { ...inRates, exact: false, weights: withTiesKept(inRates.weights, X, settings) };
  }

  // Rounded weights could turn a tie the wrong way, so the bias is moved in its last digits.
  function withTiesKept([w1, w2, b], X, { rule, firesAtZero }) {
    const rounding = 1e-14 * Math.max(...X.map(([x1, x2]) => Math.abs(w1 * x1) + Math.abs(w2 * x2) + Math.abs(b)));
    return [w1, w2, b + (firesAtZero && rule !== "mistake" ? rounding : -rounding)];
  }

  // One run, with x and w multiplied by `factors`. Returns null if whole numbers grew too large.
  function train(X, labels, settings, factors) {
    const { order, seed, firesAtZero, maxSteps } = settings;
    const rule = RULES[settings.rule];
    const [xFactor, wFactor] = factors ?? [1, 1];
    const whole = factors ? Math.round : Number;
    const rows = X.map((x) => x.map((value) => whole(value * xFactor)));
    const rate = whole((settings.rate * wFactor) / xFactor);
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
    // False if a score grew too large.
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
    if (rule.loss) untilSettled(run, takeEpoch, X, labels, settings);
    else untilClean(run, takeEpoch, isSeparated, X.length, maxSteps);
    return factors && Math.max(largest, ...w.map(Math.abs)) >= 2 ** 53 ? null : run;
  }

  // Stop after an epoch with no mistake, or when the weights repeat. As in engine/stopping.py, a long run
  // is looked at less often.
  function untilClean(run, takeEpoch, isSeparated, length, maxSteps) {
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

  // Stop when the loss has stopped falling, or has run away. The limits are those of engine/descent.py.
  function untilSettled(run, takeEpoch, X, labels, { rule, rate, maxSteps }) {
    const { loss } = RULES[rule];
    const marginsOf = ([w1, w2, b]) => X.map(([x1, x2], row) => (2 * labels[row] - 1) * (w1 * x1 + w2 * x2 + b));
    const meanLoss = (margins) => margins.reduce((sum, margin) => sum + loss(margin), 0) / margins.length;
    const atStart = marginsOf(run.weights);
    const tooHigh = 2 * Math.max(meanLoss(atStart), loss(0));
    const maxScore = rule === "adaline" ? 1000 * Math.max(1, ...atStart.map(Math.abs)) : Infinity;
    const tolerance = 1e-4 * Math.min(1, rate * X.length);
    let [mark, idle] = [Infinity, 0];
    while (!run.reason) {
      const finished = takeEpoch(maxScore);
      const margins = marginsOf(run.weights);
      const now = meanLoss(margins);
      if (run.losses.length < run.mistakes.length) run.losses.push(now);
      [mark, idle] = now < mark - tolerance ? [now, 0] : [mark, idle + 1];
      if (!finished) run.reason = "diverged";
      else if (rule === "sigmoid" && Math.min(...margins) > Math.log(9)) run.reason = "separated";
      else if (idle === 20) run.reason = now > tooHigh ? "diverged" : "converged";
      else if (run.steps.length >= maxSteps) run.reason = "max_iter";
    }
  }

  // The proof, in whole numbers of any size. A line exists unless the two classes' convex hulls meet.

  const turn = (a, b, c) => Math.sign(Number((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)));
  const isBetween = (p, a, b) => turn(a, b, p) === 0 && (a.x - p.x) * (b.x - p.x) + (a.y - p.y) * (b.y - p.y) <= 0n;
  const edges = (hull) => (hull.length < 2 ? [] : hull.map((point, i) => [point, hull[(i + 1) % hull.length]]));
  const gcd = (a, b) => (b ? gcd(b, a % b) : a < 0n ? -a : a);

  // The corners, anticlockwise, by Andrew's monotone chain.
  function convexHull(points) {
    const sorted = [...new Map(points.map((p) => [`${p.x},${p.y}`, p])).values()].sort((a, b) => Number(a.x - b.x || a.y - b.y));
    const chain = (list) => {
      const kept = [];
      for (const point of list) {
        while (kept.length > 1 && turn(kept.at(-2), kept.at(-1), point) <= 0) kept.pop();
        kept.push(point);
      }
      return kept.slice(0, -1);
    };
    return sorted.length < 2 ? sorted : [...chain(sorted), ...chain([...sorted].reverse())];
  }

  // If any line separates the hulls, one runs along an edge; or, when all lie in a row, across that row.
  function separatingLine([zeros, ones], places) {
    const normals = [
      ...edges(zeros).map(([a, b]) => [b.y - a.y, a.x - b.x]),
      ...edges(ones).map(([a, b]) => [a.y - b.y, b.x - a.x]),
      [ones[0].x - zeros[0].x, ones[0].y - zeros[0].y],
    ];
    let best = null;
    for (const [u, v] of normals) {
      const top = zeros.map((p) => u * p.x + v * p.y).reduce((a, b) => (a > b ? a : b));
      const bottom = ones.map((p) => u * p.x + v * p.y).reduce((a, b) => (a < b ? a : b));
      const [gap, length] = [(bottom - top) ** 2n, u * u + v * v]; // both squared
      if (bottom > top && (!best || gap * best.length > best.gap * length)) best = { u, v, sum: top + bottom, gap, length };
    }
    if (!best) return null;
    const common = gcd(best.u, best.v);
    return [Number(best.u / common), Number(best.v / common), Number(`${(-5n * best.sum) / common}e${-places - 1}`)];
  }

  // The ways in which hulls can meet: two points in one place, a point between two of the other class,
  // two segments that cross, or a point inside a triangle.
  function witness(classes, hulls) {
    for (const p of classes[0]) for (const q of classes[1]) if (p.x === q.x && p.y === q.y) return [p, q];
    const fan = (hull) => edges(hull).slice(1, -1).map(([b, c]) => [hull[0], b, c]);
    const sides = [hulls, [hulls[1], hulls[0]]];
    for (const [own, other] of sides) {
      const segments = [...edges(other), ...fan(other).map(([a, b]) => [a, b])];
      for (const p of own) for (const [a, b] of segments) if (isBetween(p, a, b)) return [p, a, b];
    }
    for (const [a, b] of edges(hulls[0])) {
      for (const [c, d] of edges(hulls[1])) if (turn(a, b, c) * turn(a, b, d) < 0 && turn(c, d, a) * turn(c, d, b) < 0) return [a, b, c, d];
    }
    return sides.flatMap(([own, other]) => fan(other).map((triangle) => [own[0], ...triangle]))
      .find(([p, ...triangle]) => edges(triangle).every(([a, b]) => turn(a, b, p) > 0));
  }

  function separability(X, labels) {
    if (!labels.includes(0) || !labels.includes(1)) return { separable: true, line: [0, 0, labels.includes(1) ? 1 : -1] };
    const { integers, places } = asIntegers(X.flat());
    const points = labels.map((label, row) => ({ x: integers[2 * row], y: integers[2 * row + 1], label, row }));
    const byClass = (list) => [0, 1].map((label) => list.filter((point) => point.label === label));
    const hulls = byClass(points).map(convexHull);
    const line = separatingLine(hulls, places);
    if (line) return { separable: true, line };
    const rows = (list) => list.map((point) => point.row).sort((a, b) => a - b);
    return { separable: false, witness: byClass(witness(byClass(points), hulls)).map(rows) };
  }

  return { RULES, DEFAULTS, score, predict, learn, separability };
})();
