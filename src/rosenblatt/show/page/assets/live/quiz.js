// The quiz: the student works out each step before the page shows it.
import { byId, html, updateElement } from "../shared/dom.js";
import * as Neuron from "../shared/neuron.js";
import { redraw, run } from "../shared/run.js";
import { formatNumber, parseNumber, say } from "../shared/text.js";
import { ANSWER_FIELDS, changeLesson, clearAnswers, showRun } from "./changes.js";
import { ruleInWords, weightsText } from "./descriptions.js";
import { live } from "./lesson.js";

const MAX_QUESTIONS = 200, MIN_DECIMALS = 3, MAX_DECIMALS = 15;
const SLOPES = { adaline: 1, sigmoid: 1 / 4 }; // the most that y changes for each unit of the score

const questionCount = () => Math.min(MAX_QUESTIONS, live.result.steps.length);
export const nextQuestion = () => (live.marks.length < questionCount() ? live.result.steps[live.marks.length] : undefined);

// Marking.

// How far right work can be from the true score, y and weights, if every number in it is rounded to these decimals.
function roundingErrors(step, decimals) {
  const { points, rule, rate } = live.lesson;
  const half = 0.5 * 10 ** -decimals;
  const inputs = [...points[step.row].slice(0, 2).map(Math.abs), 1];
  const score = half * (inputs[0] + inputs[1] + 3); // from three weights and two products
  const y = rule in SLOPES ? SLOPES[rule] * score + half : 0;
  const weights = inputs.map((x) => (rate * y + half) * x + 2 * half); // from y, η(t − y), the change and the old weight
  return { score, y, weights };
}

// Three decimals, or as many more as it takes to tell the new weights from the old.
function decimalsFor(step) {
  const showsChange = (decimals) => roundingErrors(step, decimals).weights.some((error, i) => Math.abs(step.change[i]) > 2 * error);
  let decimals = MIN_DECIMALS;
  while (step.updated && decimals < MAX_DECIMALS && !showsChange(decimals)) decimals++;
  return decimals;
}

const toDecimals = (value, decimals) => Number(value.toFixed(decimals));
// Whether the step can be worked with no rounding. If so, only the exact answer is right.
const isShort = (step) => live.result.exact && [...step.before, ...step.after].every((weight) => toDecimals(weight, decimalsFor(step)) === weight);

// Whether each of y, w₁, w₂ and b is right.
function markAnswers(step, answers) {
  const { y, weights } = roundingErrors(step, decimalsFor(step));
  const tolerances = isShort(step) ? [0, 0, 0, 0] : [y, ...weights];
  return [step.y, ...step.after].map((right, i) => Math.abs(answers[i] - right) <= tolerances[i]);
}

// Drawing.

function givenFor(step) {
  const { lesson, result } = live;
  const [x1, x2] = lesson.points[step.row].map(formatNumber);
  const decimals = decimalsFor(step);
  // Rounded weights could put a score near 0 on the wrong side of a threshold, so such a score is given.
  const isClose = !isShort(step) && !Neuron.RULES[lesson.rule].loss && Math.abs(step.score) <= roundingErrors(step, decimals).score;
  return [
    `x = (${x1}, ${x2}),  t = ${formatNumber(step.t)},  η = ${formatNumber(lesson.rate)}`,
    weightsText(result.exact ? step.before : step.before.map((weight) => toDecimals(weight, decimals))),
    ruleInWords(lesson).join(" "),
    isClose && say("liveCloseScore", formatNumber(Number(step.score.toPrecision(2)))),
    !isShort(step) && say("liveDecimals", decimals),
  ].filter(Boolean);
}

export function drawQuiz() {
  const { lesson, marks } = live;
  byId("quiz").hidden = !lesson.quiz;
  if (!lesson.quiz) return;
  const step = nextQuestion();
  const [right, corrected, shown] = [..."rcs"].map((mark) => marks.split(mark).length - 1);
  byId("answers").hidden = !step;
  byId("restart").hidden = !marks || Boolean(step);
  byId("quiz-title").textContent = step ? say("liveQuestion", step.number, questionCount(), run.rows[step.row]) : say("liveQuizOver", right, marks.length);
  updateElement(byId("progress-bar"), { value: marks.length, max: questionCount() || 1 });
  byId("tally").textContent = say("liveTally", right, corrected, shown);
  byId("given").replaceChildren(...(step ? givenFor(step) : []).map((text) => html("p", {}, text)));
}

// The marks as they stand in the address, where a final x is a wrong answer to the present step.

export const marksInAddress = () => (live.marks || live.missed ? `&marks=${live.marks}${live.missed ? "x" : ""}` : "");

export function restoreMarks(text) {
  const [, marks = "", missed] = /^([rcs]*)(x?)$/.exec(text) ?? [];
  Object.assign(live, { marks: marks.slice(0, questionCount()), missed: Boolean(missed) });
  showRun(Infinity);
}

// Answering.

function finishQuestion(mark, feedback, kind) {
  Object.assign(live, { marks: live.marks + mark, missed: false });
  clearAnswers(feedback, kind);
  showRun(Infinity);
  ANSWER_FIELDS[0].focus({ preventScroll: true });
}

function checkAnswers(event) {
  event.preventDefault();
  const step = nextQuestion();
  const right = markAnswers(step, ANSWER_FIELDS.map((field) => parseNumber(field.value)));
  if (right.every(Boolean)) return finishQuestion(live.missed ? "c" : "r", say("liveCorrect", step.number), "right");
  // A field that is still empty is no wrong answer.
  live.missed ||= ANSWER_FIELDS.some((field, i) => field.value.trim() && !right[i]);
  ANSWER_FIELDS.forEach((field, i) => field.setAttribute("aria-invalid", !right[i]));
  updateElement(byId("feedback"), { class: "mistake" }).textContent = say(right[0] ? "liveWrongWeights" : "liveWrongOutput");
  redraw();
  return ANSWER_FIELDS[right.indexOf(false)].select();
}

export function listenToQuiz() {
  byId("quiz-mode").onclick = () => changeLesson({ quiz: !live.lesson.quiz });
  byId("answers").onsubmit = checkAnswers;
  byId("reveal").onclick = () => finishQuestion("s", say("liveRevealed", nextQuestion().number), "");
  byId("restart").onclick = () => {
    clearAnswers();
    restoreMarks("");
  };
}
