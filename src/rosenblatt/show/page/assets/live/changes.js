// Changes to the lesson. Each one trains the neuron again and redraws the page.
import { byId, updateElement } from "../shared/dom.js";
import { pause, showFrame } from "../shared/player.js";
import { setRun, state } from "../shared/run.js";
import { replayOf } from "./frames.js";
import { inputsIn, labelsIn, learnLesson, live } from "./lesson.js";
import { separability } from "./separability.js";

const MAX_UNDO = 100;
export const ANSWER_FIELDS = ["answer-y", "answer-w1", "answer-w2", "answer-b"].map(byId);

export function showMessage(text) {
  byId("message").textContent = text;
}

// Empties the quiz's fields, and sets the feedback below them.
export function clearAnswers(feedback = "", kind = "") {
  for (const field of ANSWER_FIELDS) {
    field.value = "";
    field.removeAttribute("aria-invalid");
  }
  updateElement(byId("feedback"), { class: kind }).textContent = feedback;
}

export function changeLesson(changes, { undoable = true } = {}) {
  if (Object.entries(changes).every(([name, value]) => JSON.stringify(value) === JSON.stringify(live.lesson[name]))) return;
  if (undoable) live.earlier = [...live.earlier.slice(1 - MAX_UNDO), live.lesson];
  const title = changes.points ? "" : live.lesson.title; // a title such as "AND" no longer fits other points
  setLesson({ ...live.lesson, title, ...changes });
}

export function undo() {
  if (live.earlier.length && !live.drag) setLesson(live.earlier.pop());
}

export function setLesson(lesson) {
  if (lesson.points !== live.lesson?.points) live.proof = separability(inputsIn(lesson), labelsIn(lesson));
  if (lesson.quiz || live.selected >= lesson.points.length) live.selected = null;
  Object.assign(live, { lesson, result: learnLesson(lesson), answered: 0 });
  state.locked = lesson.quiz;
  pause();
  showMessage("");
  clearAnswers();
  showRun(Infinity);
}

export function showRun(index) {
  setRun(replayOf(live.lesson, live.result, live.proof));
  live.isTableStale = true;
  showFrame(index);
}
