// Where a neuron's decision boundary crosses the picture.
import * as Neuron from "./neuron.js";

// The point that lies this fraction of the way from one point to another.
export const interpolate = (from, to, fraction) => from.map((value, axis) => value + fraction * (to[axis] - value));

// Splits a rectangle along the boundary. Returns the corners of each class's side, and the two ends of
// the boundary, with class 1 on the right from the first to the second.
// `toInputs` turns a corner into the neuron's inputs.
export function splitRectangle(corners, weights, firesAtZero, toInputs = (corner) => corner) {
  const sides = [[], []];
  const ends = [];
  corners.forEach((corner, i) => {
    const next = corners[(i + 1) % 4];
    const inputs = [corner, next].map(toInputs);
    const [here, there] = inputs.map((x) => Neuron.score(weights, x));
    const [from, to] = inputs.map((x) => Neuron.predict(weights, x, firesAtZero));
    sides[from].push(corner);
    if (from === to) return;
    ends[from] = corner.map((value, axis) => value + ((next[axis] - value) * here) / (here - there));
    for (const side of sides) side.push(ends[from]);
  });
  return { sides, ends };
}
