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

export const differs = (lesson, changes) => Object.entries(changes).some(([name, value]) => JSON.stringify(value) !== JSON.stringify(lesson[name]));
export const checkpoint = () => ({ lesson: live.lesson, earlier: live.earlier });
export const changeLesson = (changes) => reviseLesson(checkpoint(), changes);

// Replaces whatever has changed since the checkpoint `before`. So a whole drag, or the keystrokes of one
// number, are one change to undo, and those of a refused number are none.
export function reviseLesson(before, changes) {
  const title = changes.points ? "" : before.lesson.title; // a title such as "AND" no longer fits other points
  const changed = differs(before.lesson, changes);
  live.earlier = changed ? [...before.earlier.slice(1 - MAX_UNDO), before.lesson] : before.earlier;
  const lesson = changed ? { ...before.lesson, title, ...changes } : before.lesson;
  if (lesson !== live.lesson) setLesson(lesson);
}

export function undo() {
  if (live.earlier.length && !live.drag) setLesson(live.earlier.pop());
}

export function setLesson(lesson) {
  if (lesson.points !== live.lesson?.points) live.proof = separability(inputsIn(lesson), labelsIn(lesson));
  if (lesson.quiz || live.selected >= lesson.points.length) live.selected = null;
  // Leaving the quiz and coming back keeps its marks.
  if (Object.keys(lesson).some((name) => name !== "quiz" && lesson[name] !== live.lesson?.[name])) Object.assign(live, { marks: "", missed: false });
  Object.assign(live, { lesson, result: learnLesson(lesson) });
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
