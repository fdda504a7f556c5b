// The points, regions and lines. Python has worked out where they lie.
const PLOT = { left: 66, top: 26, size: 440, width: 516, height: 520 };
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

function axes(panel) {
  const [left, right, bottom, top] = panel.box;
  const binary = panel.values.flat().every((value) => value === 0 || value === 1);
  const ticks = (low, high) => (binary ? [0, 1] : roundNumbers(low, high));
  const [across, up] = panel.axes.map(inWords);
  const middle = screenY(0.5);
  return [
    ...ticks(left, right).map((v) => svg("text", { class: "tick", x: screenX((v - left) / (right - left)), y: screenY(0) + 20 }, number(v))),
    ...ticks(bottom, top).map((v) => svg("text", { class: "tick end", x: PLOT.left - 6, y: screenY((v - bottom) / (top - bottom)) + 5 }, number(v))),
    svg("text", { x: screenX(0.5), y: PLOT.height - 8 }, across),
    svg("text", { x: 16, y: middle, transform: `rotate(-90 16 ${middle})` }, up),
    svg("text", { class: "halo", x: screenX(0.5), y: 17 }, panel.title ? say(panel.title) : ""),
  ];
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
  const marks = run.labels.map((k, i) => mark(k, placeOf(points, i), pointSize()));
  const parts = axes(panel);
  const area = ([k, rings]) => svg("path", { d: rings.map(outline).join(""), fill: run.classes[k].tint, "fill-rule": "evenodd", "data-class": k });
  const areas = trying ? [] : Object.entries(view.areas).map(area);
  if (trying) {
    parts.push(...trialUnderlay(), ...marks, ...trialOverlay(points));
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
    parts.push(...lines(view.lines, "line"), ...marks, ...(run.rule ? weightArrow(view) : []));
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

function drawLegend() {
  const entry = (symbol, text) => html("span", {}, svg("svg", { viewBox: "0 0 30 24" }, symbol), text);
  const stroke = (kind, word, d = "M0,12H30") => entry(svg("path", { class: kind, d }), say(word));
  const entries = run.classes.map(({ name }, k) => entry(mark(k, [15, 12], 8), name));
  if (!state.trial) {
    entries.push(stroke("line", "newLine"));
    if (run.rule) entries.push(stroke("old", "oldLine"), entry(svg("circle", { class: "ring", cx: 15, cy: 12, r: 9 }), say("currentRow")));
    if (run.rule && run.panels[0].derived) entries.push(entry(svg("circle", { class: "old small", cx: 15, cy: 12, r: 9 }), say("oldPlace")));
    if (run.rule && run.classes.length === 2) entries.push(stroke("arrow", "vector", "M2,12H26M18,6L26,12L18,18"));
    if (run.panels[0].views.at(-1).guides.length) entries.push(stroke("guide", "guides"));
    if (showsWitness()) entries.push(stroke("witness", "witness"));
  }
  byId("legend").replaceChildren(...entries);
}

function drawPicture() {
  run.panels.forEach(drawPanel);
  drawLegend();
  const views = run.panels.map((panel) => panel.views[run.frames[state.frame].view]);
  const misplaced = Math.max(...views.map((view) => view.misplaced));
  const note = misplaced ? say("misplaced", misplaced, run.labels.length) : run.panels[0].derived ? say("faithful") : "";
  byId("picture-note").textContent = state.trial ? "" : note;
  const when = !state.trial && run.frames[state.frame].updated ? "wrongAfter" : "wrong";
  byId("wrong").textContent = say(when, state.trial ? wrongInTrial().length : views[0].wrong, run.labels.length);
}
