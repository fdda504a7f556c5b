// The board, which is the live page's picture: its coordinates, and the shapes that are drawn on it.
// Positions are in the units of the lesson's data.
import { byId, pointerPosition, svg } from "../shared/dom.js";
import { PLOT, pointSize, screenX, screenY, tickValues } from "../shared/plot.js";
import { rounded } from "../shared/text.js";
import { splitBox } from "./frames.js";
import { LIMITS, live, pointNumbers } from "./lesson.js";

export const board = () => byId("panels").firstElementChild;
export const isCrowded = () => live.lesson.points.length > 16;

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

// Where a label can go, as offsets from its point: the nearest first, and of those the upper right.
const LABEL_OFFSETS = [0, 16, 32, 52, 76].flatMap((further) =>
  [-1, -3, 1, 3, 0, 4, -2, 2].map((eighths) => ({ further, direction: [Math.cos((eighths * Math.PI) / 4), Math.sin((eighths * Math.PI) / 4)] })));

// A label in the first place that is clear of the obstacles, or else in the clearest. One that is far from
// its point gets a leader line. The label's own place joins the obstacles.
function placeLabel(text, [x, y], obstacles) {
  const [halfWidth, halfHeight, ring] = [6 * text.length, 9, pointSize() + 13];
  const places = LABEL_OFFSETS.map(({ further, direction: [dx, dy] }) => {
    const [u, v] = [x + dx * (ring + further + halfWidth), y + dy * (ring + further + halfHeight)];
    const gaps = obstacles.map(([p, q]) => Math.max(Math.abs(p - u) - halfWidth, Math.abs(q - v) - halfHeight));
    const leader = further ? [svg("path", { class: "leader", d: `M${x + dx * ring},${y + dy * ring}l${dx * further},${dy * further}` })] : [];
    // With no leader, a label that is nearer to another point would seem to be that point's.
    const misleads = !further && obstacles.some(([p, q]) => Math.hypot(p - u, q - v) < Math.hypot(x - u, y - v));
    return { u, v, leader, clearance: Math.min(1.25 * pointSize(), ...gaps) - (misleads ? 1 : 0) };
  }).filter(({ u, v }) => u > halfWidth && u < PLOT.width - halfWidth && v > halfHeight && v < PLOT.height - halfHeight);
  const best = Math.max(...places.map(({ clearance }) => clearance));
  const { u, v, leader } = places.find(({ clearance }) => clearance === best) ?? { u: x, v: y, leader: [] };
  obstacles.push([u - halfWidth / 2, v], [u + halfWidth / 2, v]);
  return [...leader, svg("text", { class: "halo row-number", x: u, y: v + 6 }, text)];
}

// Numbers beside the points. Points that coincide share a label, so that none is hidden.
export function rowLabels(rows) {
  const byPosition = new Map();
  for (const row of rows) {
    const position = String(onScreen(live.lesson.points[row]));
    byPosition.set(position, [...(byPosition.get(position) ?? []), row]);
  }
  const [numbers, obstacles] = [pointNumbers(live.lesson), live.lesson.points.map(onScreen)];
  return [...byPosition.values()].flatMap((together) =>
    placeLabel(together.map((row) => numbers[row]).join(","), onScreen(live.lesson.points[together[0]]), obstacles));
}
