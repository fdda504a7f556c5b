// The fragment of the page's URL, which holds the step and the language.
import { stepOf } from "./player.js";
import { lastFrame, state } from "./run.js";

export const addressParameters = () => new URLSearchParams(location.hash.slice(1));

// The language of the URL, or else the one that the page was written in, or else the browser's.
export function preferredLanguage() {
  const language = addressParameters().get("lang") || document.documentElement.lang || navigator.language;
  return language.startsWith("ja") ? "ja" : "en";
}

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
