// The entry point of the live page, on which students place points and the neuron learns again.
import { replaceAddress, stepAndLanguage } from "../shared/address.js";
import { addressParameters, preferredLanguage } from "../shared/language.js";
import { drawArithmetic } from "../shared/arithmetic.js";
import { byId, copyToClipboard, html, svg } from "../shared/dom.js";
import * as Neuron from "../shared/neuron.js";
import { drawControls, frameForKey, frameOfStep, jumpTo, listenToControls } from "../shared/player.js";
import { drawPicture, VIEW_BOX } from "../shared/plot.js";
import { lastFrame, onRedraw, state } from "../shared/run.js";
import { buildFacts, drawCurve, drawHeadline } from "../shared/summary.js";
import { buildTable, highlightCurrentRow } from "../shared/table.js";
import { otherLanguage, say, translate } from "../shared/text.js";
import { board } from "./board.js";
import { setLesson, showMessage, undo } from "./changes.js";
import { drawComparison, listenToComparison } from "./comparison.js";
import { verdictInWords } from "./descriptions.js";
import { drawEditor, listenToBoard } from "./editor.js";
import { decodeLesson, encodeLesson, live, openingLesson, PAGE } from "./lesson.js";
import { drawQuiz, listenToQuiz, marksInAddress, restoreMarks } from "./quiz.js";
import { drawAdvice } from "./scale.js";
import { drawSettings, drawTools, listenToSettings } from "./settings.js";
import { listenToPrinting } from "./worksheet.js";

const ORIGINAL_HTML = "<!DOCTYPE html>\n" + document.documentElement.outerHTML; // for saving a copy
const ADDRESS_MS = 400; // browsers limit how often the address may change
let drawRequest = null;
let addressTimer = null;

// Drawing.

// Draws the page and schedules an update of its URL. A drag draws at most once for each animation frame.
function refresh() {
  cancelAnimationFrame(drawRequest);
  if (live.drag?.moved) drawRequest = requestAnimationFrame(draw);
  else draw();
  clearTimeout(addressTimer);
  addressTimer = setTimeout(writeAddress, live.lesson.quiz ? 0 : ADDRESS_MS); // an answer must survive a prompt reload
}

// In a quiz, the arithmetic and the table are of the step that has just been answered.
function drawStepDetails() {
  const shown = state.frame;
  if (live.lesson.quiz) state.frame = lastFrame() - 1;
  drawArithmetic();
  if (!live.drag) {
    if (live.isTableStale) buildTable();
    live.isTableStale = false;
    highlightCurrentRow();
  }
  state.frame = shown;
}

function draw() {
  const { lesson, proof } = live;
  document.body.classList.toggle("quiz", lesson.quiz);
  document.body.classList.toggle("unanswered", lesson.quiz && !live.marks);
  document.body.classList.toggle("has-loss", Boolean(Neuron.RULES[lesson.rule].loss));
  document.body.classList.toggle("stepping", state.frame > 0 && state.frame < lastFrame());
  document.body.classList.toggle("empty", !lesson.points.length);
  document.title = byId("title").textContent = lesson.title || say("untitled");
  byId("verdict").textContent = verdictInWords();
  byId("verdict").className = proof.separable ? "separable" : "inseparable";
  drawHeadline();
  drawAdvice();
  drawControls();
  drawTools();
  drawSettings();
  drawPicture();
  drawEditor();
  drawQuiz();
  drawComparison();
  buildFacts();
  drawCurve();
  drawStepDetails();
}

function setLanguage(language) {
  translate(language);
  board().setAttribute("aria-label", say("liveBoard"));
  live.isTableStale = true;
}

// The address, and sharing.

// The lesson comes first, so that a link that has been cut short is noticed.
const lessonAddress = () => `#lesson=${encodeLesson(live.lesson)}&${stepAndLanguage()}`;
const writeAddress = () => replaceAddress(lessonAddress() + marksInAddress());

function readAddress() {
  const address = addressParameters();
  const lesson = address.has("lesson") ? decodeLesson(address.get("lesson")) : openingLesson();
  const damaged = !lesson || (!address.has("lesson") && [...address.keys()].some((key) => !["step", "lang"].includes(key)));
  setLanguage(preferredLanguage());
  if (live.lesson) live.earlier.push(live.lesson);
  live.selected = null;
  setLesson(lesson ?? openingLesson());
  if (lesson && address.has("marks")) restoreMarks(address.get("marks"));
  const wanted = Number(address.get("step") ?? 0);
  if (wanted >= 0 && !damaged) jumpTo(frameOfStep(wanted));
  clearTimeout(addressTimer); // the address stays as it came until something changes
  if (damaged) showMessage(say("liveDamaged"));
}

// The link leaves out the marks, so that whoever gets it starts the quiz afresh.
function copyLink() {
  writeAddress();
  const link = location.href.split("#")[0] + lessonAddress();
  copyToClipboard(link, () => showMessage(say(location.protocol === "file:" ? "liveLocalLink" : "copied")));
}

// Downloads a copy of this page that opens on the current lesson.
function savePage() {
  const copy = new DOMParser().parseFromString(ORIGINAL_HTML, "text/html");
  copy.getElementById("run").textContent = JSON.stringify({ ...PAGE, lesson: live.lesson }).replaceAll("<", "\\u003c");
  const href = URL.createObjectURL(new Blob(["<!DOCTYPE html>\n", copy.documentElement.outerHTML], { type: "text/html" }));
  html("a", { href, download: "lesson.html" }).click();
}

// A menu closes when something in it is chosen, on a click elsewhere, and on Escape.
function closeMenus(clicked) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    const summary = menu.firstElementChild;
    if (clicked === summary) continue;
    if (menu.contains(document.activeElement)) summary.focus({ preventScroll: true });
    menu.open = false;
  }
}

function onKey(event) {
  if (event.key === "Escape") closeMenus();
  if (event.target.matches("input[type=text], select, textarea, #scroller") || event.altKey || byId("paste-dialog").open) return;
  const index = frameForKey(event.key);
  const command = event.ctrlKey || event.metaKey;
  if (command ? event.key !== "z" : index === undefined) return;
  event.preventDefault();
  if (command) undo();
  else jumpTo(index);
}

onRedraw(refresh);
byId("panels").append(svg("svg", { viewBox: VIEW_BOX, role: "application", tabindex: 0, "aria-describedby": "keys" }));
listenToControls();
byId("language").onclick = () => {
  setLanguage(otherLanguage());
  showMessage("");
  refresh();
};
byId("copy-link").onclick = copyLink;
byId("save").onclick = savePage;
byId("message").onclick = () => showMessage("");
document.addEventListener("click", (event) => closeMenus(event.target));
document.addEventListener("keydown", onKey);
window.addEventListener("resize", drawCurve);
window.addEventListener("hashchange", readAddress);
listenToBoard();
listenToSettings();
listenToComparison();
listenToQuiz();
listenToPrinting();
readAddress();
