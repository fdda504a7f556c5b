// The training run that the page shows, and where the reader is in it.
export const run = {}; // filled in by `setRun`
export const state = {
  frame: 0,
  language: "en",
  neuron: null, // the neuron that the reader has picked, if there are several
  timer: null, // set while the run is playing
  trial: null, // set while the reader tries a line of their own
  locked: false, // whether stepping is turned off, as it is in a quiz
};
export const lastFrame = () => run.frames.length - 1;

// After this, call `buildTable` and `buildFacts` once. Then, for each frame, call `drawPicture`,
// `drawArithmetic`, `drawCurve` and `highlightCurrentRow`.
export function setRun(data) {
  Object.assign(run, data);
  state.frame = Math.min(state.frame, lastFrame());
}

// Each page registers the function that draws it, so that other modules need not import the page.
let drawPage;
export function onRedraw(callback) {
  drawPage = callback;
}
export const redraw = () => drawPage();

export const inputsOf = (frame) => frame.inputs ?? run.inputs;
export const ruleName = () => run.rule?.name ?? "step";
export const isGradientRule = () => ["adaline", "sigmoid"].includes(ruleName()); // y is continuous, and every row updates
export const firesAtZero = () => (run.rule ?? run).tie === "fires";

// Whether a neuron got its step's point wrong. Where y is continuous, the sign of the score decides.
export function isMistake({ score, t, y, dw }) {
  if (isGradientRule()) return t !== undefined && (score > 0 || (score === 0 && firesAtZero())) !== (t === 1);
  return t !== y || Boolean(dw && ruleName() === "mistake");
}
export const nextMistake = () => run.frames.findIndex((frame, index) => index > state.frame && frame.updated && (!isGradientRule() || frame.neurons.some(isMistake)));
