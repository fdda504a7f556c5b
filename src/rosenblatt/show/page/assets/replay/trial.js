// "Try it yourself": a line that the reader sets. `Neuron` scores it; nothing here learns.
// The line is w1·x1 + w2·x2 + b = 0 in the data's own units. Its handles are in shares of the box.
const CORNERS = [[0, 0], [1, 0], [1, 1], [0, 1]];
const weightFields = ["w1", "w2", "b"].map(byId);
// It outlives `state.trial`, so that a look at the replay does not lose the reader's line.
const trialLine = { target: 1, weights: null, handles: [] };

// On other axes, a line in the picture is not a neuron of the inputs.
const canTry = () => run.totalInputs === 2 && !run.panels[0].derived;

const toScreen = ([u, v]) => [screenX(u), screenY(v)];
function toValues([u, v]) {
  const [left, right, bottom, top] = run.panels[0].box;
  return [left + u * (right - left), bottom + v * (top - bottom)];
}
const trialFires = (x) => Neuron.predict(trialLine.weights, x, firesAtZero()) === 1;

function wrongInTrial() {
  return run.labels.flatMap((k, i) => (trialFires(run.panels[0].values[i]) === (k === trialLine.target) ? [] : [i]));
}

// The corners of the side that fires, and the two ends of the line.
function trialGeometry() {
  const [side, ends] = [[], []];
  const fires = (corner) => trialFires(toValues(corner));
  CORNERS.forEach((corner, i) => {
    const next = CORNERS[(i + 1) % 4];
    if (fires(corner)) side.push(corner);
    if (fires(corner) !== fires(next)) {
      const [here, there] = [corner, next].map((point) => Neuron.score(trialLine.weights, toValues(point)));
      ends.push(corner.map((value, axis) => value + ((next[axis] - value) * here) / (here - there)));
      side.push(ends.at(-1));
    }
  });
  return { side, ends: fires(CORNERS[0]) ? ends : ends.reverse() };
}

function trialUnderlay() {
  const ring = (points) => (points.length ? `M${points.map(toScreen).join("L")}Z` : "");
  const { side } = trialGeometry();
  const rest = run.classes.length === 2 ? run.classes[0].colour : "gray";
  return [region(ring(CORNERS) + ring(side), rest), region(ring(side), run.classes[trialLine.target].colour)];
}

function trialOverlay() {
  const { ends } = trialGeometry();
  if (ends.length < 2) return [];
  const d = "M" + ends.map(toScreen).join("L");
  const places = trialLine.handles.map(toScreen);
  return [
    svg("path", { class: "line", d }),
    ...places.map(([cx, cy]) => svg("circle", { class: "handle", cx, cy, r: 13 })),
    svg("path", { class: "grip", d, "data-handle": "both" }),
    ...places.map(([cx, cy], i) => svg("circle", { class: "grip", cx, cy, r: 6, "data-handle": i })),
  ];
}

function trialStatus() {
  const [wrong, [w1, w2]] = [wrongInTrial().length, trialLine.weights];
  const note = trialGeometry().ends.length ? "" : say(w1 || w2 ? "lineOutside" : "noLineYet");
  return { text: wrong ? say("wrong", wrong, run.labels.length) : say("allRight", run.labels.length), solved: !wrong, note };
}

function trialWorking() {
  const [w1, w2, b] = trialLine.weights;
  const neuron = { w: [w1, w2], b };
  drawNeuron({}, neuron);
  return [line(firingCondition(neuron, run.inputs))];
}

function setWeights(weights) {
  trialLine.weights = weights;
  const { ends } = trialGeometry();
  const along = (share) => ends[0].map((value, axis) => value + share * (ends[1][axis] - value));
  trialLine.handles = ends.length === 2 ? [along(0.2), along(0.8)] : [];
}

// The side to the left of the way from the first handle to the second fires.
function setHandles(handles) {
  const [[x1, y1], [x2, y2]] = handles.map(toValues);
  const length = Math.hypot(x2 - x1, y2 - y1);
  if (!length) return;
  const [left, right, bottom, top] = run.panels[0].box;
  const [w1, w2] = [(y1 - y2) / length, (x2 - x1) / length].map((weight) => rounded(weight, 3));
  const reach = Math.abs(w1) * (right - left) + Math.abs(w2) * (top - bottom);
  const bias = (-w1 * (x1 + x2) - w2 * (y1 + y2)) / 2;
  const digits = Math.min(15, 3 + Math.max(0, Math.ceil(Math.log10(Math.abs(bias) / reach))));
  Object.assign(trialLine, { handles, weights: [w1, w2, rounded(bias, digits)] });
}

const isWeight = (value) => Math.abs(value) <= 1e100; // not NaN, and no score can overflow

function drawTrial() {
  const unread = weightFields.map((field) => !isWeight(typedNumber(field.value)));
  weightFields.forEach((field, i) => field.setAttribute("aria-invalid", unread[i]));
  byId("trial-error").hidden = !unread.includes(true);
  drawPicture();
  drawWorking();
}

function fillFields() {
  weightFields.forEach((field, i) => (field.value = trialLine.weights[i]));
  drawTrial();
}

function startTrial() {
  state.trial = trialLine;
  if (!trialLine.weights) setHandles([[0.25, 0.6], [0.6, 0.25]]);
  fillFields();
}

function listenToDrags(picture) {
  const pointed = (event) => {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(picture.getScreenCTM().inverse());
    return [(x - PLOT.left) / PLOT.size, 1 - (y - PLOT.top) / PLOT.size].map((share) => Math.min(1, Math.max(0, share)));
  };
  picture.onpointerdown = (down) => {
    const held = down.target.dataset.handle;
    if (!held || !down.isPrimary) return;
    down.preventDefault(); // or the browser selects text, and drags that the next time
    const [from, handles] = [pointed(down), trialLine.handles];
    picture.setPointerCapture(down.pointerId);
    picture.onpointermove = (move) => {
      if (move.pointerId !== down.pointerId) return;
      const to = pointed(move);
      const moved = (handle) => handle.map((share, axis) => share + to[axis] - from[axis]);
      setHandles(handles.map((handle, i) => (held === "both" || held === String(i) ? moved(handle) : handle)));
      fillFields();
    };
  };
  picture.onlostpointercapture = () => {
    picture.onpointermove = null;
    if (trialLine.handles.flat().some((share) => share < 0 || share > 1)) setWeights(trialLine.weights);
    drawPicture();
  };
}

function listenToTrial() {
  listenToDrags(byId("panels").firstChild);
  for (const field of weightFields) {
    field.oninput = () => {
      const weights = weightFields.map((one) => typedNumber(one.value));
      if (weights.every(isWeight)) setWeights(weights);
      drawTrial();
    };
  }
  byId("flip").onclick = () => { setWeights(trialLine.weights.map((weight) => -weight || 0)); fillFields(); };
  byId("trial-class").onchange = (event) => { trialLine.target = Number(event.target.value); drawTrial(); };
  byId("trial").onsubmit = (event) => event.preventDefault();
}
