// An exact proof of whether a line separates two classes in the plane, in arbitrary-precision integers.
// Such a line exists unless the classes' convex hulls meet. Tests compare the verdicts with Python's.
import * as Neuron from "../shared/neuron.js";

// 1 if a, b, c turn anticlockwise, −1 if they turn clockwise, and 0 if they are collinear.
const orientation = (a, b, c) => Math.sign(Number((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)));
const isBetween = (p, a, b) => orientation(a, b, p) === 0 && (a.x - p.x) * (b.x - p.x) + (a.y - p.y) * (b.y - p.y) <= 0n;
const edges = (hull) => (hull.length < 2 ? [] : hull.map((point, i) => [point, hull[(i + 1) % hull.length]]));
const gcd = (a, b) => (b ? gcd(b, a % b) : a < 0n ? -a : a);

// The corners, anticlockwise, by Andrew's monotone chain.
function convexHull(points) {
  const sorted = [...new Map(points.map((p) => [`${p.x},${p.y}`, p])).values()].sort((a, b) => Number(a.x - b.x || a.y - b.y));
  const chain = (list) => {
    const kept = [];
    for (const point of list) {
      while (kept.length > 1 && orientation(kept.at(-2), kept.at(-1), point) <= 0) kept.pop();
      kept.push(point);
    }
    return kept.slice(0, -1);
  };
  return sorted.length < 2 ? sorted : [...chain(sorted), ...chain([...sorted].reverse())];
}

// If any line separates the hulls, one is parallel to an edge or, when all points are collinear,
// perpendicular to them. Returns the one of these with the widest gap, or null.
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

// A few points that show that the hulls meet: two that coincide, one between two of the other class,
// the ends of two segments that cross, or a point and a triangle that contains it.
function witness(classes, hulls) {
  for (const p of classes[0]) for (const q of classes[1]) if (p.x === q.x && p.y === q.y) return [p, q];
  const fan = (hull) => edges(hull).slice(1, -1).map(([b, c]) => [hull[0], b, c]);
  const sides = [hulls, [hulls[1], hulls[0]]];
  for (const [own, other] of sides) {
    const segments = [...edges(other), ...fan(other).map(([a, b]) => [a, b])];
    for (const p of own) for (const [a, b] of segments) if (isBetween(p, a, b)) return [p, a, b];
  }
  for (const [a, b] of edges(hulls[0])) {
    for (const [c, d] of edges(hulls[1])) if (orientation(a, b, c) * orientation(a, b, d) < 0 && orientation(c, d, a) * orientation(c, d, b) < 0) return [a, b, c, d];
  }
  return sides.flatMap(([own, other]) => fan(other).map((triangle) => [own[0], ...triangle]))
    .find(([p, ...triangle]) => edges(triangle).every(([a, b]) => orientation(a, b, p) > 0));
}

// Returns { separable: true, line: weights }, or { separable: false, witness: [rows of class 0, rows of class 1] }.
export function separability(X, labels) {
  if (!labels.includes(0) || !labels.includes(1)) return { separable: true, line: [0, 0, labels.includes(1) ? 1 : -1] };
  const { integers, places } = Neuron.asIntegers(X.flat());
  const points = labels.map((label, row) => ({ x: integers[2 * row], y: integers[2 * row + 1], label, row }));
  const byClass = (list) => [0, 1].map((label) => list.filter((point) => point.label === label));
  const hulls = byClass(points).map(convexHull);
  const line = separatingLine(hulls, places);
  if (line) return { separable: true, line };
  const rows = (list) => list.map((point) => point.row).sort((a, b) => a - b);
  return { separable: false, witness: byClass(witness(byClass(points), hulls)).map(rows) };
}
