// The quiz: the student works out each step before the page shows it.
const ANSWER_FIELDS = ["answer-y", "answer-w1", "answer-w2", "answer-b"].map(byId);
const MAX_QUESTIONS = 200;
const TOLERANCE = 0.001; // for numbers that are not short decimals

const nextQuestion = () => (live.answered < MAX_QUESTIONS ? live.result.steps[live.answered] : undefined);
const isRightAnswer = (given, right) => (live.result.exact ? given === right : Math.abs(given - right) <= TOLERANCE * Math.max(1, Math.abs(right)));

function drawQuiz() {
  const { lesson, result } = live;
  byId("quiz").hidden = !lesson.quiz;
  if (!lesson.quiz) return;
  const step = nextQuestion();
  byId("answers").hidden = !step;
  byId("quiz-title").textContent = step ? say("liveQuestion", step.number, step.row + 1) : say("liveQuizOver", live.answered);
  const [x1, x2] = step ? lesson.points[step.row].map(number) : [];
  const given = step && [
    `x = (${x1}, ${x2}),  t = ${number(step.t)},  η = ${number(lesson.rate)}`,
    weightsText(step.before, result.exact),
    ...ruleInWords(lesson),
    result.exact ? "" : say("liveThreeDecimals"),
  ];
  byId("given").replaceChildren(...(given ?? []).filter(Boolean).map((text) => html("p", {}, text)));
}

function clearAnswers(feedback = "", kind = "") {
  for (const field of ANSWER_FIELDS) {
    field.value = "";
    field.removeAttribute("aria-invalid");
  }
  filled(byId("feedback"), { class: kind }, []).textContent = feedback;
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
  const right = [step.y, ...step.after].map((value, i) => isRightAnswer(typedNumber(ANSWER_FIELDS[i].value), value));
  if (right.every(Boolean)) return nextStepOfQuiz(say("liveCorrect", step.number), "right");
  ANSWER_FIELDS.forEach((field, i) => field.setAttribute("aria-invalid", !right[i]));
  filled(byId("feedback"), { class: "mistake" }, []).textContent = say(right[0] ? "liveWrongWeights" : "liveWrongOutput");
  return ANSWER_FIELDS[right.indexOf(false)].select();
}

function listenToQuiz() {
  byId("quiz-mode").onclick = () => change({ quiz: !live.lesson.quiz });
  byId("answers").onsubmit = checkAnswers;
  byId("reveal").onclick = () => nextStepOfQuiz(say("liveRevealed", nextQuestion().number), "");
}
