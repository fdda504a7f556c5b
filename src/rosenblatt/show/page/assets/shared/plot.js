// The plot of the points, decision regions and boundaries. Their positions come with the run.
// A list of positions is flat: [x, y, x, y, ...], from 0 to `run.resolution` across the plot.
import { byId, html, svg } from "./dom.js";
import { lastFrame, run, state } from "./run.js";
import { formatNumber, formatTick, isWide, localise, rounded, say, shortClassName } from "./text.js";

export const PLOT = { left: 66, top: 26, size: 440, width: 516, height: 520 };
export const VIEW_BOX = `0 0 ${PLOT.width} ${PLOT.height}`;
// A drag must leave this much of a line in the picture, as a fraction of its width, so that it can be grasped again.
export const MIN_LINE_LENGTH = 0.25;
const DIGIT_WIDTH = 11; // at the font size used on a phone
const MAX_COUNTED_POSITIONS = 24;
export const screenX = (fraction) => PLOT.left + fraction * PLOT.size;
export const screenY = (fraction) => PLOT.top + (1 - fraction) * PLOT.size;
const positionOf = (flat, i) => [screenX(flat[2 * i] / run.resolution), screenY(flat[2 * i + 1] / run.resolution)];
const outline = (flat) => "M" + Array.from({ length: flat.length / 2 }, (_, i) => positionOf(flat, i).map((v) => v.toFixed(1))).join("L");
export const pointSize = () => (run.labels.length <= 16 ? 11 : run.labels.length <= 200 ? 6 : 4.5);

// Keyed by Matplotlib's names, so that the page and the pictures agree.
const SHAPES = {
  o: "M1,0A1,1 0 1 0 -1,0A1,1 0 1 0 1,0",
  "^": "M0,-1.25L1.15,.85H-1.15Z",
  s: "M-.9,-.9H.9V.9H-.9Z",
  D: "M0,-1.25L1.25,0L0,1.25L-1.25,0Z",
  v: "M0,1.25L1.15,-.85H-1.15Z",
  P: "M-.4,-1.1H.4V-.4H1.1V.4H.4V1.1H-.4V.4H-1.1V-.4H-.4Z",
  X: "M0,-.5L.6,-1.1L1.1,-.6L.5,0L1.1,.6L.6,1.1L0,.5L-.6,1.1L-1.1,.6L-.5,0L-1.1,-.6L-.6,-1.1Z",
};

export function marker(k, [x, y], size) {
  const { shape, colour } = run.classes[k];
  const transform = `translate(${x} ${y}) scale(${size})`;
  return svg("path", { class: "point", d: SHAPES[shape], fill: colour, transform, "vector-effect": "non-scaling-stroke" });
}

export const region = (d, colour, attributes = {}) => svg("path", { class: "area", d, fill: colour, "fill-rule": "evenodd", ...attributes });

// A marker for each point. Where points overlap, their classes are drawn side by side, with a count.
function pointMarkers(points) {
  const [size, positions] = [pointSize(), run.labels.map((_, i) => positionOf(points, i))];
  const counts = [];
  for (const members of overlappingGroups(positions, size / 2)) {
    const classes = [...new Set(members.map((i) => run.labels[i]))].sort((a, b) => a - b);
    const [x, y] = positions[members[0]];
    for (const i of members) positions[i][0] += size * (classes.indexOf(run.labels[i]) - (classes.length - 1) / 2);
    counts.push(svg("text", { class: "halo count", x, y: y - size - 8 }, say("stacked", members.length)));
  }
  return { positions, markers: [...run.labels.map((k, i) => marker(k, positions[i], size)), ...counts] };
}

// The groups of points within this distance of each other. A crowded plot gets none, since counts would hide it.
function overlappingGroups(positions, distance) {
  const groups = [];
  for (const [i, [x, y]] of positions.entries()) {
    const group = groups.find(([first]) => Math.hypot(positions[first][0] - x, positions[first][1] - y) < distance);
    if (group) group.push(i);
    else groups.push([i]);
    if (groups.length > MAX_COUNTED_POSITIONS) return [];
  }
  return groups.filter((group) => group.length > 1);
}

function cross([x, y]) {
  const size = 1.1 * pointSize();
  return svg("path", { class: "cross", "stroke-width": size / 4, d: `M${x - size},${y - size}l${2 * size},${2 * size}m0,${-2 * size}l${-2 * size},${2 * size}` });
}

// About six evenly spaced values in a range, at multiples of 1, 2 or 5 times a power of ten.
export function tickValues(low, high) {
  const rough = (high - low) / 6;
  const power = 10 ** Math.floor(Math.log10(rough));
  const spacing = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / spacing);
  return Array.from({ length: Math.floor(high / spacing) - first + 1 }, (_, index) => rounded((first + index) * spacing, 15));
}

// The label and position of each tick, leaving out those whose labels would overlap or stick out.
function ticks(values, low, high) {
  const all = values.map((value) => ({ text: formatTick(value), fraction: (value - low) / (high - low) }));
  const length = (DIGIT_WIDTH * Math.max(0, ...all.map(({ text }) => text.length))) / PLOT.size;
  const inside = all.filter(({ fraction }) => Math.min(fraction, 1 - fraction) > length / 2 - 0.02);
  const every = all.length > 1 ? Math.ceil((length + 0.02) / (all[1].fraction - all[0].fraction)) : 1;
  return inside.filter((_, index) => index % every === 0);
}

export function axes(panel) {
  const [left, right, bottom, top] = panel.box;
  const binary = panel.values.flat().every((value) => value === 0 || value === 1);
  const [xTicks, yTicks] = [[left, right], [bottom, top]].map((ends) => ticks(binary ? [0, 1] : tickValues(...ends), ...ends));
  const upright = (x, y, kind, text) => svg("text", { class: kind, x, y, transform: `rotate(-90 ${x} ${y})` }, text);
  const long = yTicks.some(({ text }) => text.length > 4); // these would run into the axis's name
  return [
    ...xTicks.map(({ text, fraction }) => svg("text", { class: "tick", x: screenX(fraction), y: screenY(0) + 20 }, text)),
    ...yTicks.map(({ text, fraction }) => (long
      ? upright(PLOT.left - 9, screenY(fraction), "tick", text)
      : svg("text", { class: "tick end", x: PLOT.left - 6, y: screenY(fraction) + 5 }, text))),
    svg("text", { x: screenX(0.5), y: PLOT.height - 8 }, localise(panel.axes[0])),
    upright(19, screenY(0.5), "", localise(panel.axes[1])),
    svg("text", { class: "halo", x: screenX(0.5), y: 17 }, panel.title ? say(panel.title) : ""),
  ];
}

// Each hidden neuron's name, on its boundary. The names are staggered in case the boundaries coincide.
function hiddenNeuronLabels({ guides, guideNeurons }) {
  return guides.map((guide, i) => {
    const [[x1, y1], [x2, y2]] = [positionOf(guide, 0), positionOf(guide, 1)].sort((a, b) => a[1] - b[1]);
    const fraction = 0.12 + (0.76 * guideNeurons[i]) / run.hidden.length;
    const inside = (value, start) => Math.min(start + PLOT.size - 16, Math.max(start + 16, value));
    const [x, y] = [inside(x1 + fraction * (x2 - x1), PLOT.left), inside(y1 + fraction * (y2 - y1), PLOT.top)];
    return svg("text", { class: "halo guide-name", x, y: y + 5 }, run.hidden[guideNeurons[i]]);
  });
}

// An arrow at right angles to the line, pointing to the side that fires.
function weightArrow(view) {
  const length = view.normal ? Math.hypot(...view.normal) : 0;
  if (!length) return [];
  const ends = view.lines.length ? [0, 1].map((i) => positionOf(view.lines[0], i)) : [[screenX(0.5), screenY(0.5)]];
  const [x, y] = [0, 1].map((axis) => ends.reduce((sum, end) => sum + end[axis], 0) / ends.length);
  const [dx, dy] = [view.normal[0] / length, -view.normal[1] / length];
  const transform = `translate(${x} ${y}) rotate(${(Math.atan2(dy, dx) * 180) / Math.PI})`;
  return [
    svg("path", { class: "arrow", d: "M0,0H52M41,-7L52,0L41,7", transform }),
    svg("text", { class: "halo", x: x + 34 * dx - 17 * dy, y: y + 34 * dy + 17 * dx + 5 }, "w"),
  ];
}

// Joins the rows of each class that prove the classes inseparable. For XOR these are the crossing diagonals.
function witnessLines(points) {
  return (run.verdict?.witness ?? []).map((members) => {
    const d = "M" + members.map((i) => positionOf(points, i)).join("L") + (members.length > 2 ? "Z" : "");
    return svg("path", { class: "witness", d, style: `stroke:${run.classes[run.labels[members[0]]].colour}` });
  });
}
const showsWitness = () => run.verdict?.separable === false && !run.panels[0].derived && state.frame === lastFrame();
const crossedOut = (panel) => (state.frame === lastFrame() && panel.wrongAtEnd) || [];

// A class's name, at the emptiest spot of its region that has room for it.
function regionName(area, points) {
  const name = shortClassName(area.dataset.class, 14);
  const half = 6 + name.length * (isWide(name) ? 9 : 5);
  const fractions = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];
  const fits = ([x, y]) => [-half, half].every((dx) => [-16, 8].every((dy) => area.isPointInFill(new DOMPoint(x + dx, y + dy))));
  const spots = fractions.flatMap((u) => fractions.map((v) => [screenX(u), screenY(v)])).filter(fits);
  if (!spots.length) return [];
  const positions = run.labels.map((_, i) => positionOf(points, i));
  const distances = spots.map(([x, y]) => Math.min(...positions.map(([u, v]) => Math.hypot(u - x, v - y))));
  const [x, y] = spots[distances.indexOf(Math.max(...distances))];
  return [svg("text", { class: "halo region", x, y }, name)];
}

function drawPanel(panel, index) {
  const trying = state.trial && index === 0;
  const frame = run.frames[state.trial ? lastFrame() : state.frame];
  const view = panel.views[frame.view];
  const points = panel.arrangements[view.points];
  const lines = (list, kind) => list.map((line) => svg("path", { class: kind, d: outline(line) }));
  const { positions, markers } = pointMarkers(points);
  const parts = axes(panel);
  const area = ([k, rings]) => region(rings.map(outline).join(""), run.classes[k].colour, { "data-class": k });
  const areas = trying ? [] : Object.entries(view.areas).map(area);
  if (trying) {
    parts.push(...state.trial.underlay(), ...markers, ...state.trial.wrongRows().map((i) => cross(positions[i])), ...state.trial.overlay());
  } else {
    parts.push(...areas, ...lines(view.guides, "guide"));
    if (frame.updated) {
      const before = panel.views[frame.previous];
      const [cx, cy] = positionOf(panel.arrangements[before.points], frame.point);
      parts.push(...lines(before.lines, "old"));
      // The old line belongs to the old view, so the row is also shown where it was then.
      if (before.points !== view.points) parts.push(svg("circle", { class: "old small", cx, cy, r: pointSize() + 8 }));
    }
    if (index === 0 && showsWitness()) parts.push(...witnessLines(points));
    parts.push(...lines(view.lines, "line"), ...markers, ...(run.rule ? weightArrow(view) : hiddenNeuronLabels(view)));
    parts.push(...crossedOut(panel).map((i) => cross(positions[i])));
    if (frame.point !== null) {
      const [cx, cy] = positionOf(points, frame.point);
      parts.push(svg("circle", { class: "ring", cx, cy, r: pointSize() + 8 }));
    }
  }
  const picture = byId("panels").children[index];
  picture.replaceChildren(...parts);
  if (run.classes.length > 2) picture.append(...areas.flatMap((one) => regionName(one, points)));
  picture.classList.toggle("trying", Boolean(trying));
}

// The legend's note of a class's target t, unless the target is also the class's name.
function targetOf(k) {
  const t = run.classes.length === 2 ? run.rule?.targets?.[k] : undefined;
  return t === undefined || String(t) === run.classes[k].name ? "" : ` (t = ${formatNumber(t)})`;
}

export const legendEntry = (symbol, text) => html("span", {}, svg("svg", { viewBox: "0 0 30 24" }, symbol), text);

function drawLegend() {
  const stroke = (kind, word, d = "M0,12H30") => legendEntry(svg("path", { class: kind, d }), say(word));
  const entries = run.classes.map(({ name }, k) => legendEntry(marker(k, [15, 12], 8), name + targetOf(k)));
  if (run.saved) entries.unshift(html("strong", {}, `${run.saved.label}:`));
  if (!state.trial) {
    const stepping = run.rule && state.frame < lastFrame();
    entries.push(stroke("line", "newLine"));
    if (stepping) entries.push(stroke("old", "oldLine"), legendEntry(svg("circle", { class: "ring", cx: 15, cy: 12, r: 9 }), say("currentRow")));
    if (stepping && run.panels[0].derived) entries.push(legendEntry(svg("circle", { class: "old small", cx: 15, cy: 12, r: 9 }), say("oldPlace")));
    if (run.rule && run.classes.length === 2) entries.push(stroke("arrow", "vector", "M2,12H26M18,6L26,12L18,18"));
    if (run.panels[0].views.at(-1).guides.length) entries.push(stroke("guide", "guides"));
    if (showsWitness()) entries.push(stroke("witness", "witness"));
    if (crossedOut(run.panels[0]).length) entries.push(stroke("cross", "wrongPoint", "M8,5L22,19M22,5L8,19"));
  }
  byId("legend").replaceChildren(...entries);
}

// The note that explains a plot whose axes are a projection.
function viewNote(views) {
  if (run.misleading) return say("noFaithfulPlane");
  if (!run.panels[0].derived) return "";
  const misplaced = Math.max(...views.map((view) => view.misplaced));
  const how = say(run.classes.length === 2 ? "viewOfTwo" : "viewOfSeveral", run.totalInputs);
  return how + (misplaced ? say("misplaced", misplaced, run.labels.length) : say("faithful"));
}

function missingLineNote(view) {
  if (view.lines.length) return "";
  return view.normal ? say(view.normal.some(Boolean) ? "lineOutside" : "noLineYet") : say("oneClass");
}

function replayStatus() {
  const frame = run.frames[state.frame];
  const views = run.panels.map((panel) => panel.views[frame.view]);
  const counts = [views[0].wrong, run.labels.length];
  const text = frame.updated ? say("wrongAfter", ...counts) : say(run.saved ? "wrongDrawn" : "wrong", ...counts);
  return { text, solved: false, note: (run.misleading ? "" : missingLineNote(views[0])) + viewNote(views) };
}

export function drawPicture() {
  run.panels.forEach(drawPanel);
  drawLegend();
  byId("panels").hidden = byId("legend").hidden = Boolean(run.misleading);
  const { text, solved, note } = state.trial ? state.trial.status() : replayStatus();
  byId("wrong").textContent = text;
  byId("wrong").classList.toggle("solved", solved);
  byId("picture-note").textContent = note;
}
