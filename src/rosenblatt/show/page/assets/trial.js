// "Try it yourself": a line that the reader sets. It is only scored; nothing here learns.
// The line is w1·x + w2·y + b = 0 in the units of the axes. Its handles are in shares of the box.
let trialPanel, boxLeft, boxRight, boxBottom, boxTop;
const toValues = ([u, v]) => [boxLeft + u * (boxRight - boxLeft), boxBottom + v * (boxTop - boxBottom)];
const toScreen = ([u, v]) => [screenX(u), screenY(v)];
const CORNERS = [[0, 0], [1, 0], [1, 1], [0, 1]];

function trialScore([x, y]) {
  const [w1, w2, b] = state.trial.weights;
  const score = w1 * x + w2 * y + b;
  // On paper 0.2 + 0.1 − 0.3 is 0.
  return Math.abs(score) < 1e-13 * (Math.abs(w1 * x) + Math.abs(w2 * y) + Math.abs(b)) ? 0 : score;
}
const fires = (score) => score > 0 || (score === 0 && run.rule?.tie === "fires");

function wrongInTrial() {
  return run.labels.flatMap((k, i) => (fires(trialScore(trialPanel.values[i])) === (k === state.trial.target) ? [] : [i]));
}

// The corners of the side that fires, and the two ends of the line.
function trialGeometry() {
  const [side, ends] = [[], []];
  CORNERS.forEach((corner, i) => {
    const next = CORNERS[(i + 1) % 4];
    const [here, there] = [corner, next].map((point) => trialScore(toValues(point)));
    if (fires(here)) side.push(corner);
    if (fires(here) !== fires(there)) {
      ends.push(corner.map((value, axis) => value + ((next[axis] - value) * here) / (here - there)));
      side.push(ends.at(-1));
    }
  });
  return { side, ends: fires(trialScore(toValues(CORNERS[0]))) ? ends : ends.reverse() };
}

function trialUnderlay() {
  const area = (points, fill) => svg("path", { d: "M" + points.map(toScreen).join("L"), fill });
  const { side } = trialGeometry();
  const rest = area(CORNERS, run.classes.length === 2 ? run.classes[0].tint : "#f1f1f1");
  return side.length ? [rest, area(side, run.classes[state.trial.target].tint)] : [rest];
}

function trialOverlay(points) {
  const size = pointSize() + 2;
  const parts = wrongInTrial().map((i) => {
    const [x, y] = placeOf(points, i);
    return svg("path", { class: "cross", "stroke-width": size / 5, d: `M${x - size},${y - size}l${2 * size},${2 * size}m0,${-2 * size}l${-2 * size},${2 * size}` });
  });
  const { ends } = trialGeometry();
  if (ends.length < 2) return parts;
  const d = "M" + ends.map(toScreen).join("L");
  const handles = state.trial.handles.map(toScreen).map(([cx, cy], i) => svg("circle", { class: "handle", cx, cy, r: 13, "data-handle": i }));
  return [...parts, svg("path", { class: "line", d }), svg("path", { class: "grip", d, "data-handle": "both" }), ...handles];
}

function setWeights(weights) {
  state.trial.weights = weights;
  const { ends } = trialGeometry();
  const along = (share) => ends[0].map((value, axis) => value + share * (ends[1][axis] - value));
  state.trial.handles = ends.length === 2 ? [along(0.2), along(0.8)] : [];
}

// The side to the left of the way from the first handle to the second fires.
function setHandles(handles) {
  const [[x1, y1], [x2, y2]] = handles.map(toValues);
  const length = Math.hypot(x2 - x1, y2 - y1);
  if (!length) return;
  const [w1, w2] = [(y1 - y2) / length, (x2 - x1) / length].map((weight) => rounded(weight, 3));
  const reach = Math.abs(w1) * (boxRight - boxLeft) + Math.abs(w2) * (boxTop - boxBottom);
  const bias = (-w1 * (x1 + x2) - w2 * (y1 + y2)) / 2;
  const digits = Math.min(15, 3 + Math.max(0, Math.ceil(Math.log10(Math.abs(bias) / reach))));
  Object.assign(state.trial, { handles, weights: [w1, w2, rounded(bias, digits)] });
}

const weightFields = ["w1", "w2", "b"].map(byId);
function showTrial() {
  weightFields.forEach((field, i) => (field.value = state.trial.weights[i]));
  drawPicture();
}

function startTrial() {
  state.trial = { target: run.classes.length === 2 ? 1 : Number(byId("trial-class").value) };
  setHandles([[0.25, 0.7], [0.75, 0.3]]);
  showTrial();
}

function listenToTrial() {
  trialPanel = run.panels[0];
  [boxLeft, boxRight, boxBottom, boxTop] = trialPanel.box;
  const picture = byId("panels").firstChild;
  const pointed = (event) => {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(picture.getScreenCTM().inverse());
    return [(x - PLOT.left) / PLOT.size, 1 - (y - PLOT.top) / PLOT.size].map((share) => Math.min(1, Math.max(0, share)));
  };
  picture.onpointerdown = (down) => {
    const held = down.target.dataset.handle;
    if (!held) return;
    const [from, handles] = [pointed(down), state.trial.handles];
    picture.setPointerCapture(down.pointerId);
    picture.onpointermove = (move) => {
      const to = pointed(move);
      const moved = (handle) => handle.map((share, axis) => share + to[axis] - from[axis]);
      setHandles(handles.map((handle, i) => (held === "both" ? moved(handle) : held === String(i) ? to : handle)));
      showTrial();
    };
  };
  picture.onlostpointercapture = () => {
    picture.onpointermove = null;
    if (state.trial?.handles.flat().some((share) => share < 0 || share > 1)) setWeights(state.trial.weights);
    drawPicture();
  };
  for (const field of weightFields) {
    field.oninput = () => { setWeights(weightFields.map((one) => one.valueAsNumber || 0)); drawPicture(); };
  }
  byId("flip").onclick = () => { setWeights(state.trial.weights.map((weight) => -weight || 0)); showTrial(); };
  byId("trial-class").onchange = (event) => { state.trial.target = Number(event.target.value); drawPicture(); };
  byId("trial").onsubmit = (event) => event.preventDefault();
}
