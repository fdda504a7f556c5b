// The fragment of the page's URL, which holds the step and the language.
import { stepOf } from "./player.js";
import { lastFrame, state } from "./run.js";

export function stepAndLanguage() {
  const step = state.frame === lastFrame() ? "end" : stepOf(state.frame);
  return `step=${step}&lang=${state.language}`;
}

export function replaceAddress(fragment) {
  try {
    history.replaceState(null, "", fragment);
  } catch {
    // A notebook's frame has no URL of its own.
  }
}
