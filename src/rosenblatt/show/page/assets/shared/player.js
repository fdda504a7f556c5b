// The controls that step through the run and play it.
import { byId, updateElement } from "./dom.js";
import { lastFrame, nextMistake, redraw, run, state } from "./run.js";
import { copyTable } from "./table.js";
import { frameName, say } from "./text.js";

export const stepOf = (index) => (run.rule ? run.frames[index].step ?? 0 : index);
export const frameOfStep = (step) => run.frames.findIndex((_, index) => index === lastFrame() || stepOf(index) >= step);

export function pause() {
  clearInterval(state.timer);
  state.timer = null;
}

// Shows a frame. If the run is playing, it carries on.
export function showFrame(index) {
  Object.assign(state, { frame: Math.max(0, Math.min(lastFrame(), index)), trial: null, neuron: null });
  if (state.frame === lastFrame()) pause();
  redraw();
}

// Pauses at a frame that the reader has asked for.
export function jumpTo(index) {
  if (state.locked) return;
  pause();
  showFrame(index);
}

// The frame to which a key goes, or undefined if it is not a navigation key.
export const frameForKey = (key) => ({ ArrowLeft: state.frame - 1, ArrowRight: state.frame + 1, Home: 0, End: lastFrame() })[key];

function play() {
  const milliseconds = run.rule ? 900 : 150; // a step with arithmetic takes longer to read
  pause();
  state.timer = setInterval(() => showFrame(state.frame + 1), milliseconds / Number(byId("speed").value));
  showFrame(state.frame === lastFrame() ? 0 : state.frame + 1);
}

export function drawControls() {
  updateElement(byId("scrub"), { max: lastFrame() }).value = state.frame;
  byId("position").textContent = frameName(state.frame);
  byId("play").textContent = say(state.timer ? "pause" : "play");
  byId("first").disabled = byId("back").disabled = state.frame === 0;
  byId("last").disabled = byId("forward").disabled = state.frame === lastFrame();
  byId("next-mistake").disabled = nextMistake() < 0;
}

export function listenToControls() {
  byId("first").onclick = () => jumpTo(0);
  byId("back").onclick = () => jumpTo(state.frame - 1);
  byId("forward").onclick = () => jumpTo(state.frame + 1);
  byId("last").onclick = () => jumpTo(lastFrame());
  byId("next-mistake").onclick = () => jumpTo(nextMistake());
  byId("play").onclick = () => (state.timer ? jumpTo(state.frame) : play());
  byId("speed").onchange = () => state.timer && play();
  byId("scrub").oninput = (event) => jumpTo(Number(event.target.value));
  byId("copy").onclick = copyTable;
  byId("table").onclick = (event) => {
    const line = event.target.closest("tr[data-frame]");
    if (line) jumpTo(Number(line.dataset.frame));
  };
}
