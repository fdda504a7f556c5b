// The points, regions and lines. Python has worked out where they lie.
const PLOT = { left: 66, top: 26, size: 440, width: 516, height: 520 };
const TICK_LETTER = 11; // the width of a digit, on a phone
const MAX_COUNTED_PLACES = 24;
const screenX = (share) => PLOT.left + share * PLOT.size;
const screenY = (share) => PLOT.top + (1 - share) * PLOT.size;
const placeOf = (flat, i) => [screenX(flat[2 * i] / run.resolution), screenY(flat[2 * i + 1] / run.resolution)];
const outline = (flat) => "M" + Array.from({ length: flat.length / 2 }, (_, i) => placeOf(flat, i).map((v) => v.toFixed(1))).join("L");
const pointSize = () => (run.labels.length <= 16 ? 11 : run.labels.length <= 200 ? 6 : 4.5);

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

function mark(k, [x, y], size) {
  const { shape, colour } = run.classes[k];
  const transform = `translate(${x} ${y}) scale(${size})`;
  return svg("path", { class: "point", d: SHAPES[shape], fill: colour, transform, "vector-effect": "non-scaling-stroke" });
}

const region = (d, colour, attributes = {}) => svg("path", { class: "area", d, fill: colour, "fill-rule": "evenodd", ...attributes });

// A mark for each point. Where a few points share a place, their classes stand side by side, with a count.
function pointMarks(points) {
  const [size, places] = [pointSize(), run.labels.map((_, i) => placeOf(points, i))];
  const counts = [];
  for (const members of sharedPlaces(places, size / 2)) {
    const classes = [...new Set(members.map((i) => run.labels[i]))].sort((a, b) => a - b);
    const [x, y] = places[members[0]];
    for (const i of members) places[i][0] += size * (classes.indexOf(run.labels[i]) - (classes.length - 1) / 2);
    counts.push(svg("text", { class: "halo count", x, y: y - size - 8 }, say("stacked", members.length)));
  }
  return { places, marks: [...run.labels.map((k, i) => mark(k, places[i], size)), ...counts] };
}

// The groups of points within this distance of each other. In a crowd there are none: counts would bury it.
function sharedPlaces(places, distance) {
  const groups = [];
  for (const [i, [x, y]] of places.entries()) {
    const group = groups.find(([first]) => Math.hypot(places[first][0] - x, places[first][1] - y) < distance);
    if (group) group.push(i);
    else groups.push([i]);
    if (groups.length > MAX_COUNTED_PLACES) return [];
  }
  return groups.filter((group) => group.length > 1);
}

function cross([x, y]) {
  const size = 1.1 * pointSize();
  return svg("path", { class: "cross", "stroke-width": size / 4, d: `M${x - size},${y - size}l${2 * size},${2 * size}m0,${-2 * size}l${-2 * size},${2 * size}` });
}

// Round values and their shares of an axis: as many as can be written out whole, side by side.
function ticks(values, low, high) {
  const all = values.map((value) => ({ text: tickText(value), share: (value - low) / (high - low) }));
  const length = (TICK_LETTER * Math.max(0, ...all.map(({ text }) => text.length))) / PLOT.size;
  const inside = all.filter(({ share }) => Math.min(share, 1 - share) > length / 2 - 0.02);
  const every = all.length > 1 ? Math.ceil((length + 0.02) / (all[1].share - all[0].share)) : 1;
  return inside.filter((_, place) => place % every === 0);
}

function axes(panel) {
  const [left, right, bottom, top] = panel.box;
  const binary = panel.values.flat().every((value) => value === 0 || value === 1);
  const [across, up] = [[left, right], [bottom, top]].map((ends) => ticks(binary ? [0, 1] : roundNumbers(...ends), ...ends));
  const upright = (x, y, kind, text) => svg("text", { class: kind, x, y, transform: `rotate(-90 ${x} ${y})` }, text);
  const long = up.some(({ text }) => text.length > 4); // these would run into the axis's name
  return [
    ...across.map(({ text, share }) => svg("text", { class: "tick", x: screenX(share), y: screenY(0) + 20 }, text)),
    ...up.map(({ text, share }) => (long
      ? upright(PLOT.left - 9, screenY(share), "tick", text)
      : svg("text", { class: "tick end", x: PLOT.left - 6, y: screenY(share) + 5 }, text))),
    svg("text", { x: screenX(0.5), y: PLOT.height - 8 }, inWords(panel.axes[0])),
    upright(19, screenY(0.5), "", inWords(panel.axes[1])),
    svg("text", { class: "halo", x: screenX(0.5), y: 17 }, panel.title ? say(panel.title) : ""),
  ];
}

// Each hidden neuron's name, on its line. The names stand at different places, in case the lines coincide.
function guideNames({ guides, guideNeurons }) {
  return guides.map((guide, i) => {
    const [[x1, y1], [x2, y2]] = [placeOf(guide, 0), placeOf(guide, 1)].sort((a, b) => a[1] - b[1]);
    const share = 0.12 + (0.76 * guideNeurons[i]) / run.hidden.length;
    const inside = (value, start) => Math.min(start + PLOT.size - 16, Math.max(start + 16, value));
    const [x, y] = [inside(x1 + share * (x2 - x1), PLOT.left), inside(y1 + share * (y2 - y1), PLOT.top)];
    return svg("text", { class: "halo guide-name", x, y: y + 5 }, run.hidden[guideNeurons[i]]);
  });
}

// An arrow at right angles to the line, pointing to the side that fires.
function weightArrow(view) {
  const length = view.normal ? Math.hypot(...view.normal) : 0;
  if (!length) return [];
  const ends = view.lines.length ? [0, 1].map((i) => placeOf(view.lines[0], i)) : [[screenX(0.5), screenY(0.5)]];
  const [x, y] = [0, 1].map((axis) => ends.reduce((sum, end) => sum + end[axis], 0) / ends.length);
  const [dx, dy] = [view.normal[0] / length, -view.normal[1] / length];
  const transform = `translate(${x} ${y}) rotate(${(Math.atan2(dy, dx) * 180) / Math.PI})`;
  return [
    svg("path", { class: "arrow", d: "M0,0H52M41,-7L52,0L41,7", transform }),
    svg("text", { class: "halo", x: x + 34 * dx - 17 * dy, y: y + 34 * dy + 17 * dx + 5 }, "w"),
  ];
}

// Each class's witness rows are joined, and the two figures meet: for XOR, the crossing diagonals.
function witnessLines(points) {
  return (run.verdict?.witness ?? []).map((members) => {
    const d = "M" + members.map((i) => placeOf(points, i)).join("L") + (members.length > 2 ? "Z" : "");
    return svg("path", { class: "witness", d, style: `stroke:${run.classes[run.labels[members[0]]].colour}` });
  });
}
const showsWitness = () => run.verdict?.separable === false && !run.panels[0].derived && state.frame === lastFrame;
const crossedOut = (panel) => (state.frame === lastFrame && panel.wrongAtEnd) || [];

// A class's name, at the emptiest spot of its region that has room for it.
function regionName(area, points) {
  const name = clipped(run.classes[area.dataset.class].name, 14);
  const half = 6 + name.length * (isWide(name) ? 9 : 5);
  const shares = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];
  const fits = ([x, y]) => [-half, half].every((dx) => [-16, 8].every((dy) => area.isPointInFill(new DOMPoint(x + dx, y + dy))));
  const spots = shares.flatMap((u) => shares.map((v) => [screenX(u), screenY(v)])).filter(fits);
  if (!spots.length) return [];
  const places = run.labels.map((_, i) => placeOf(points, i));
  const gaps = spots.map(([x, y]) => Math.min(...places.map(([u, v]) => Math.hypot(u - x, v - y))));
  const [x, y] = spots[gaps.indexOf(Math.max(...gaps))];
  return [svg("text", { class: "halo region", x, y }, name)];
}

function drawPanel(panel, place) {
  const trying = state.trial && place === 0;
  const frame = run.frames[state.trial ? lastFrame : state.frame];
  const view = panel.views[frame.view];
  const points = panel.arrangements[view.points];
  const lines = (list, kind) => list.map((line) => svg("path", { class: kind, d: outline(line) }));
  const { places, marks } = pointMarks(points);
  const parts = axes(panel);
  const area = ([k, rings]) => region(rings.map(outline).join(""), run.classes[k].colour, { "data-class": k });
  const areas = trying ? [] : Object.entries(view.areas).map(area);
  if (trying) {
    parts.push(...trialUnderlay(), ...marks, ...wrongInTrial().map((i) => cross(places[i])), ...trialOverlay());
  } else {
    parts.push(...areas, ...lines(view.guides, "guide"));
    if (frame.updated) {
      const before = panel.views[frame.previous];
      const [cx, cy] = placeOf(panel.arrangements[before.points], frame.point);
      parts.push(...lines(before.lines, "old"));
      // The old line belongs to the old view, so the row is also shown where it was then.
      if (before.points !== view.points) parts.push(svg("circle", { class: "old small", cx, cy, r: pointSize() + 8 }));
    }
    if (place === 0 && showsWitness()) parts.push(...witnessLines(points));
    parts.push(...lines(view.lines, "line"), ...marks, ...(run.rule ? weightArrow(view) : guideNames(view)));
    parts.push(...crossedOut(panel).map((i) => cross(places[i])));
    if (frame.point !== null) {
      const [cx, cy] = placeOf(points, frame.point);
      parts.push(svg("circle", { class: "ring", cx, cy, r: pointSize() + 8 }));
    }
  }
  const picture = byId("panels").children[place];
  picture.replaceChildren(...parts);
  if (run.classes.length > 2) picture.append(...areas.flatMap((one) => regionName(one, points)));
  picture.classList.toggle("trying", Boolean(trying));
}

// A class's target, where that is not also its name.
function targetOf(k) {
  const t = run.classes.length === 2 ? run.rule?.targets?.[k] : undefined;
  return t === undefined || String(t) === run.classes[k].name ? "" : ` (t = ${number(t)})`;
}

function drawLegend() {
  const entry = (symbol, text) => html("span", {}, svg("svg", { viewBox: "0 0 30 24" }, symbol), text);
  const stroke = (kind, word, d = "M0,12H30") => entry(svg("path", { class: kind, d }), say(word));
  const entries = run.classes.map(({ name }, k) => entry(mark(k, [15, 12], 8), name + targetOf(k)));
  if (run.report) entries.unshift(html("strong", {}, `${run.report.label}:`));
  if (!state.trial) {
    const stepping = run.rule && state.frame < lastFrame;
    entries.push(stroke("line", "newLine"));
    if (stepping) entries.push(stroke("old", "oldLine"), entry(svg("circle", { class: "ring", cx: 15, cy: 12, r: 9 }), say("currentRow")));
    if (stepping && run.panels[0].derived) entries.push(entry(svg("circle", { class: "old small", cx: 15, cy: 12, r: 9 }), say("oldPlace")));
    if (run.rule && run.classes.length === 2) entries.push(stroke("arrow", "vector", "M2,12H26M18,6L26,12L18,18"));
    if (run.panels[0].views.at(-1).guides.length) entries.push(stroke("guide", "guides"));
    if (showsWitness()) entries.push(stroke("witness", "witness"));
    if (crossedOut(run.panels[0]).length) entries.push(stroke("cross", "wrongPoint", "M8,5L22,19M22,5L8,19"));
  }
  byId("legend").replaceChildren(...entries);
}

// What a reader needs to know about a picture whose axes are not the inputs.
function viewNote(views) {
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
  const text = frame.updated ? say("wrongAfter", ...counts) : say(run.report ? "wrongDrawn" : "wrong", ...counts);
  return { text, solved: false, note: missingLineNote(views[0]) + viewNote(views) };
}

function drawPicture() {
  run.panels.forEach(drawPanel);
  drawLegend();
  const { text, solved, note } = state.trial ? trialStatus() : replayStatus();
  byId("wrong").textContent = text;
  byId("wrong").classList.toggle("solved", solved);
  byId("picture-note").textContent = note;
}
