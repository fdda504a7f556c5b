// The live page: every change learns again, and draws again.
const PRISTINE = "<!DOCTYPE html>\n" + document.documentElement.outerHTML; // for saving a copy
const MAX_UNDO = 100;
const ADDRESS_MS = 400; // browsers limit how often the address may change
let [isTableStale, drawRequest, addressTimer] = [true, null, null];

function tell(text) {
  byId("message").textContent = text;
}

// Changing the lesson.

function change(changes, { undoable = true } = {}) {
  if (Object.entries(changes).every(([name, value]) => JSON.stringify(value) === JSON.stringify(live.lesson[name]))) return;
  if (undoable) live.earlier = [...live.earlier.slice(1 - MAX_UNDO), live.lesson];
  const title = changes.points ? "" : live.lesson.title; // with other points, it is no longer AND
  setLesson({ ...live.lesson, title, ...changes });
}

function undo() {
  if (live.earlier.length && !drag) setLesson(live.earlier.pop());
}

function setLesson(lesson) {
  if (lesson.points !== live.lesson?.points) live.proof = Neuron.separability(inputsIn(lesson), labelsIn(lesson));
  if (lesson.quiz || live.selected >= lesson.points.length) live.selected = null;
  Object.assign(live, { lesson, result: learnLesson(lesson), answered: 0 });
  pause();
  tell("");
  clearAnswers();
  showRun(Infinity);
}

function showRun(place) {
  setRun(replayOf(live.lesson, live.result, live.proof));
  isTableStale = true;
  go(place);
}

// Going from step to step.

function go(place) {
  state.frame = Math.max(0, Math.min(lastFrame, place));
  if (state.frame === lastFrame) pause();
  refresh();
}

function jump(place) {
  if (live.lesson.quiz) return;
  pause();
  go(place);
}

// Drawing.

// During a drag, once for each frame of the screen.
function refresh() {
  cancelAnimationFrame(drawRequest);
  if (drag?.moved) drawRequest = requestAnimationFrame(draw);
  else draw();
  clearTimeout(addressTimer);
  addressTimer = setTimeout(writeAddress, ADDRESS_MS);
}

function verdictInWords() {
  if (!live.lesson.points.length) return say("liveEmpty");
  if (new Set(labelsIn(live.lesson)).size === 1) return say("liveOneClass");
  if (live.proof.separable) return say("liveYes");
  const [few, many] = live.proof.witness.map((rows) => rows.map((row) => row + 1)).sort((a, b) => a.length - b.length);
  if (few.length === 2) return say("liveCrossing", ...few, ...many);
  return say(many.length === 1 ? "liveSamePlace" : many.length === 2 ? "liveBetween" : "liveInside", ...few, ...many);
}

// In a quiz, the arithmetic and the table are of the step that has just been answered.
function drawArithmetic() {
  const shown = state.frame;
  if (live.lesson.quiz) state.frame = lastFrame - 1;
  drawWorking();
  if (!drag) {
    if (isTableStale) buildTable();
    isTableStale = false;
    markCurrentLine();
  }
  state.frame = shown;
}

function draw() {
  const { lesson, proof, result } = live;
  document.body.classList.toggle("quiz", lesson.quiz);
  document.body.classList.toggle("unanswered", lesson.quiz && !live.answered);
  document.body.classList.toggle("empty", !lesson.points.length);
  document.title = byId("title").textContent = lesson.title || say("untitled");
  const tooFewSteps = proof.separable && result.reason === "max_iter" && !Neuron.RULES[lesson.rule].loss;
  byId("verdict").textContent = verdictInWords() + (tooFewSteps ? say("liveMoreSteps") : "");
  byId("verdict").className = proof.separable ? "separable" : "inseparable";
  drawControls();
  drawTools();
  drawSettings();
  drawPicture();
  drawEditor();
  drawQuiz();
  drawComparison();
  buildFacts();
  drawCurve();
  drawArithmetic();
}

function speak(language) {
  translate(language);
  board().setAttribute("aria-label", say("liveBoard"));
  isTableStale = true;
}

// The address, and sharing.

// The lesson comes first, so that a link that has been cut short is noticed.
function lessonAddress() {
  const step = state.frame === lastFrame ? "end" : stepOf(state.frame);
  return `#lesson=${encodeLesson(live.lesson)}&step=${step}&lang=${state.language}`;
}

function writeAddress() {
  try {
    history.replaceState(null, "", lessonAddress());
  } catch {
    // A notebook's frame has no address of its own.
  }
}

function readAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const language = address.get("lang") || document.documentElement.lang || navigator.language;
  const lesson = address.has("lesson") ? decodeLesson(address.get("lesson")) : openingLesson();
  const damaged = !lesson || (!address.has("lesson") && [...address.keys()].some((key) => !["step", "lang"].includes(key)));
  speak(language.startsWith("ja") ? "ja" : "en");
  if (live.lesson) live.earlier.push(live.lesson);
  live.selected = null;
  setLesson(lesson ?? openingLesson());
  const wanted = Number(address.get("step") ?? "end");
  if (wanted >= 0 && !damaged) jump(placeOfStep(wanted));
  clearTimeout(addressTimer); // the address stays as it came until something changes
  if (damaged) tell(say("liveDamaged"));
}

function copyLink() {
  writeAddress();
  document.addEventListener("copy", (event) => {
    event.clipboardData.setData("text/plain", location.href.split("#")[0] + lessonAddress());
    event.preventDefault();
    tell(say(location.protocol === "file:" ? "liveLocalLink" : "copied"));
  }, { once: true });
  document.execCommand("copy");
}

// This page again, opening on the present lesson.
function savePage() {
  const copy = new DOMParser().parseFromString(PRISTINE, "text/html");
  copy.getElementById("run").textContent = JSON.stringify({ ...PAGE, lesson: live.lesson }).replaceAll("<", "\\u003c");
  const href = URL.createObjectURL(new Blob(["<!DOCTYPE html>\n", copy.documentElement.outerHTML], { type: "text/html" }));
  html("a", { href, download: "lesson.html" }).click();
}

function onKey(event) {
  if (event.target.matches("input[type=text], select, textarea, #scroller") || event.altKey || byId("paste-dialog").open) return;
  const place = { ArrowLeft: state.frame - 1, ArrowRight: state.frame + 1, Home: 0, End: lastFrame }[event.key];
  const command = event.ctrlKey || event.metaKey;
  if (command ? event.key !== "z" : place === undefined) return;
  event.preventDefault();
  if (command) undo();
  else jump(place);
}

byId("panels").append(svg("svg", { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "application", tabindex: 0, "aria-describedby": "keys" }));
listenToControls();
byId("language").onclick = () => {
  speak(state.language === "en" ? "ja" : "en");
  tell("");
  refresh();
};
byId("copy").onclick = copyTable;
byId("copy-link").onclick = copyLink;
byId("save").onclick = savePage;
byId("message").onclick = () => tell("");
document.addEventListener("keydown", onKey);
window.addEventListener("resize", drawCurve);
window.addEventListener("hashchange", readAddress);
listenToBoard();
listenToSettings();
listenToComparison();
listenToQuiz();
listenToPrinting();
readAddress();
