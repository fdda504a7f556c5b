// The quiz: the student works out each step before the page shows it.
import { byId, html, updateElement } from "../shared/dom.js";
import { formatNumber, parseNumber, say } from "../shared/text.js";
import { ANSWER_FIELDS, changeLesson, clearAnswers, showRun } from "./changes.js";
import { ruleInWords, weightsText } from "./descriptions.js";
import { live } from "./lesson.js";

const MAX_QUESTIONS = 200;
const TOLERANCE = 0.001; // for numbers that are not short decimals

export const nextQuestion = () => (live.answered < MAX_QUESTIONS ? live.result.steps[live.answered] : undefined);
const isRightAnswer = (given, right) => (live.result.exact ? given === right : Math.abs(given - right) <= TOLERANCE * Math.max(1, Math.abs(right)));

export function drawQuiz() {
  const { lesson, result } = live;
  byId("quiz").hidden = !lesson.quiz;
  if (!lesson.quiz) return;
  const step = nextQuestion();
  byId("answers").hidden = !step;
  byId("quiz-title").textContent = step ? say("liveQuestion", step.number, step.row + 1) : say("liveQuizOver", live.answered);
  const [x1, x2] = step ? lesson.points[step.row].map(formatNumber) : [];
  const given = step && [
    `x = (${x1}, ${x2}),  t = ${formatNumber(step.t)},  η = ${formatNumber(lesson.rate)}`,
    weightsText(step.before, result.exact),
    ...ruleInWords(lesson),
    result.exact ? "" : say("liveThreeDecimals"),
  ];
  byId("given").replaceChildren(...(given ?? []).filter(Boolean).map((text) => html("p", {}, text)));
}

function nextStepOfQuiz(feedback, kind) {
  live.answered++;
  clearAnswers(feedback, kind);
  showRun(Infinity);
  ANSWER_FIELDS[0].focus({ preventScroll: true });
}

function checkAnswers(event) {
  event.preventDefault();
  const step = nextQuestion();
  const right = [step.y, ...step.after].map((value, i) => isRightAnswer(parseNumber(ANSWER_FIELDS[i].value), value));
  if (right.every(Boolean)) return nextStepOfQuiz(say("liveCorrect", step.number), "right");
  ANSWER_FIELDS.forEach((field, i) => field.setAttribute("aria-invalid", !right[i]));
  updateElement(byId("feedback"), { class: "mistake" }).textContent = say(right[0] ? "liveWrongWeights" : "liveWrongOutput");
  return ANSWER_FIELDS[right.indexOf(false)].select();
}

export function listenToQuiz() {
  byId("quiz-mode").onclick = () => changeLesson({ quiz: !live.lesson.quiz });
  byId("answers").onsubmit = checkAnswers;
  byId("reveal").onclick = () => nextStepOfQuiz(say("liveRevealed", nextQuestion().number), "");
}
