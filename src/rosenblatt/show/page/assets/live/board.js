// The board, which is the live page's picture: its coordinates, and the shapes that are drawn on it.
// Positions are in the units of the lesson's data.
import { byId, pointerPosition, svg } from "../shared/dom.js";
import { pointSize, screenX, screenY, tickValues } from "../shared/plot.js";
import { rounded } from "../shared/text.js";
import { splitBox } from "./frames.js";
import { LIMITS, live } from "./lesson.js";

export const board = () => byId("panels").firstElementChild;

export function onScreen([x, y]) {
  const [left, right, bottom, top] = live.lesson.box;
  return [screenX((x - left) / (right - left)), screenY((y - bottom) / (top - bottom))];
}

export function pointedAt(event) {
  const { x, y } = pointerPosition(event, board());
  const [left, right, bottom, top] = live.lesson.box;
  const [across, up] = [(x - screenX(0)) / (screenX(1) - screenX(0)), (y - screenY(0)) / (screenY(1) - screenY(0))];
  return [left + across * (right - left), bottom + up * (top - bottom)];
}

// Points land on round numbers, so that the arithmetic can be done on paper.
export function gridStep(axis) {
  const rough = (live.lesson.box[2 * axis + 1] - live.lesson.box[2 * axis]) / 19;
  const power = 10 ** Math.floor(Math.log10(rough));
  return rough >= 5 * power ? 5 * power : power;
}
export function snapToGrid(position) {
  return [0, 1].map((axis) => {
    const step = gridStep(axis);
    const low = Math.max(live.lesson.box[2 * axis], -LIMITS.value);
    const high = Math.min(live.lesson.box[2 * axis + 1], LIMITS.value);
    const nearest = Math.min(Math.max(Math.round(position[axis] / step), Math.ceil(low / step)), Math.floor(high / step));
    return rounded(nearest * step, 14) + 0; // adding 0 turns −0 into 0
  });
}
export const isInBox = ([x, y], [left, right, bottom, top] = live.lesson.box) => x >= left && x <= right && y >= bottom && y <= top;
export const pixelsApart = (a, b) => Math.hypot(...onScreen(a).map((value, axis) => value - onScreen(b)[axis])) * board().getScreenCTM().a;

// The index of the nearest position within reach, or null. A tie goes to the last, which is drawn on top.
export function nearestOf(positions, position, reach) {
  const [[x, y], scale] = [onScreen(position), board().getScreenCTM().a];
  const distances = positions.map(onScreen).map(([u, v]) => Math.hypot(u - x, v - y) * scale);
  return Math.min(...distances) <= reach ? distances.lastIndexOf(Math.min(...distances)) : null;
}

export const ringAt = (position, kind, r) => svg("circle", { class: kind, cx: onScreen(position)[0], cy: onScreen(position)[1], r });
export function lineOf(weights, kind) {
  const { ends } = splitBox(weights, live.lesson);
  return ends.length === 2 ? [svg("path", { class: kind, d: "M" + ends.map(onScreen).join("L") })] : [];
}

export function gridLines() {
  const [left, right, bottom, top] = live.lesson.box;
  const across = tickValues(left, right).map((x) => [[x, bottom], [x, top]]);
  const up = tickValues(bottom, top).map((y) => [[left, y], [right, y]]);
  return svg("path", { class: "grid", d: [...across, ...up].map((ends) => "M" + ends.map(onScreen).join("L")).join("") });
}

// Row numbers beside the points. Points that coincide share a label, so that none is hidden.
export function rowLabels(rows) {
  const byPosition = new Map();
  for (const row of rows) {
    const position = String(onScreen(live.lesson.points[row]));
    byPosition.set(position, [...(byPosition.get(position) ?? []), row]);
  }
  return [...byPosition.values()].map((together) => {
    const [x, y] = onScreen(live.lesson.points[together[0]]);
    return svg("text", { class: "halo row-number", x: x + pointSize() + 12, y: y - pointSize() - 7 }, together.map((row) => row + 1).join(","));
  });
}
