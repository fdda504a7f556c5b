// "Try it yourself": a line that the reader sets. `Neuron` scores it; nothing here learns.
// The line is w1·x1 + w2·x2 + b = 0 in the data's own units. Its handles are in fractions of the plot.
import { drawArithmetic, drawNeuron, firingCondition } from "../shared/arithmetic.js";
import { byId, paragraph, pointerPosition, svg } from "../shared/dom.js";
import { interpolate, splitRectangle } from "../shared/line.js";
import * as Neuron from "../shared/neuron.js";
import { drawPicture, MIN_LINE_LENGTH, PLOT, region, screenX, screenY } from "../shared/plot.js";
import { firesAtZero, run, state } from "../shared/run.js";
import { parseNumber, rounded, say } from "../shared/text.js";

const CORNERS = [[0, 0], [1, 0], [1, 1], [0, 1]];
const weightFields = ["w1", "w2", "b"].map(byId);
// This outlives `state.trial`, so that going back to the replay does not lose the reader's line.
export const trialLine = { target: 1, weights: null, handles: [] };

// In a projection, a line in the picture would not correspond to a neuron of the inputs.
export const canTry = () => run.totalInputs === 2 && !run.panels[0].derived;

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
  const { sides, ends } = splitRectangle(CORNERS, trialLine.weights, firesAtZero(), toValues);
  return { side: sides[1], ends: ends.reverse() };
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
  const positions = trialLine.handles.map(toScreen);
  return [
    svg("path", { class: "line", d }),
    ...positions.map(([cx, cy]) => svg("circle", { class: "handle", cx, cy, r: 13 })),
    svg("path", { class: "grip", d, "data-handle": "both" }),
    ...positions.map(([cx, cy], i) => svg("circle", { class: "grip", cx, cy, r: 6, "data-handle": i })),
  ];
}

function trialStatus() {
  const [wrong, [w1, w2]] = [wrongInTrial().length, trialLine.weights];
  const note = trialGeometry().ends.length ? "" : say(w1 || w2 ? "lineOutside" : "noLineYet");
  return { text: wrong ? say("wrong", wrong, run.labels.length) : say("allRight", run.labels.length), solved: !wrong, note };
}

function trialArithmetic() {
  const [w1, w2, b] = trialLine.weights;
  const neuron = { w: [w1, w2], b };
  drawNeuron({}, neuron);
  return [paragraph(firingCondition(neuron, run.inputs))];
}

function setWeights(weights) {
  trialLine.weights = weights;
  const { ends } = trialGeometry();
  trialLine.handles = ends.length === 2 ? [0.2, 0.8].map((fraction) => interpolate(...ends, fraction)) : [];
}

// The neuron fires on the left of the direction from the first handle to the second.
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

const isWeight = (value) => Math.abs(value) <= 1e100; // refuses NaN, and values with which a score could overflow

function drawTrial() {
  const invalid = weightFields.map((field) => !isWeight(parseNumber(field.value)));
  weightFields.forEach((field, i) => field.setAttribute("aria-invalid", invalid[i]));
  byId("trial-error").hidden = !invalid.includes(true);
  drawPicture();
  drawArithmetic();
}

function fillFields() {
  weightFields.forEach((field, i) => (field.value = trialLine.weights[i]));
  drawTrial();
}

export function startTrial() {
  // The shared drawing code calls these in place of its own while the trial lasts.
  state.trial = { underlay: trialUnderlay, overlay: trialOverlay, wrongRows: wrongInTrial, status: trialStatus, arithmetic: trialArithmetic };
  if (!trialLine.weights) setHandles([[0.25, 0.6], [0.6, 0.25]]);
  fillFields();
}

function listenToDrags(picture) {
  const pointed = (event) => {
    const { x, y } = pointerPosition(event, picture);
    return [(x - PLOT.left) / PLOT.size, 1 - (y - PLOT.top) / PLOT.size].map((fraction) => Math.min(1, Math.max(0, fraction)));
  };
  // A touch on the line drags it, and a touch anywhere else scrolls the page.
  picture.addEventListener("touchstart", (touch) => touch.target.dataset.handle && touch.preventDefault(), { passive: false });
  picture.onpointerdown = (down) => {
    const held = down.target.dataset.handle;
    if (!held || !down.isPrimary) return;
    down.preventDefault(); // otherwise the browser selects text, and the next drag moves the selection
    const [from, handles] = [pointed(down), trialLine.handles];
    picture.setPointerCapture(down.pointerId);
    picture.onpointermove = (move) => {
      if (move.pointerId !== down.pointerId) return;
      const to = pointed(move);
      const moved = (handle) => handle.map((fraction, axis) => fraction + to[axis] - from[axis]);
      const before = { ...trialLine };
      setHandles(handles.map((handle, i) => (held === "both" || held === String(i) ? moved(handle) : handle)));
      const [a, b] = trialGeometry().ends;
      if (!b || Math.hypot(a[0] - b[0], a[1] - b[1]) < MIN_LINE_LENGTH) Object.assign(trialLine, before);
      fillFields();
    };
  };
  picture.onlostpointercapture = () => {
    picture.onpointermove = null;
    if (trialLine.handles.flat().some((fraction) => fraction < 0 || fraction > 1)) setWeights(trialLine.weights);
    drawPicture();
  };
}

export function listenToTrial() {
  listenToDrags(byId("panels").firstChild);
  for (const field of weightFields) {
    field.oninput = () => {
      const weights = weightFields.map((one) => parseNumber(one.value));
      if (weights.every(isWeight)) setWeights(weights);
      drawTrial();
    };
  }
  byId("flip").onclick = () => { setWeights(trialLine.weights.map((weight) => 0 - weight)); fillFields(); };
  byId("trial-class").onchange = (event) => { trialLine.target = Number(event.target.value); drawTrial(); };
  byId("trial").onsubmit = (event) => event.preventDefault();
}
