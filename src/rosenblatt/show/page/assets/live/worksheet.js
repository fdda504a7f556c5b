// The printed page: a blank worksheet, or its answer key.
import { byId, html, svg } from "../shared/dom.js";
import * as Neuron from "../shared/neuron.js";
import { axes, marker, pointSize, screenX, screenY } from "../shared/plot.js";
import { run } from "../shared/run.js";
import { formatNumber, say } from "../shared/text.js";
import { board, gridLines, isCrowded, lineOf, onScreen, rowLabels } from "./board.js";
import { ruleInWords, settingsOf, verdictInWords } from "./descriptions.js";
import { formatValue } from "./frames.js";
import { live } from "./lesson.js";

const SHEET_STEPS = 24; // as many as fit on one page
let printsKey = false;

function sheetPicture(weights) {
  const { points } = live.lesson;
  return svg("svg", { viewBox: board().getAttribute("viewBox") },
    ...axes(run.panels[0]), gridLines(),
    svg("rect", { class: "grid", x: screenX(0), y: screenY(1), width: screenX(1) - screenX(0), height: screenY(0) - screenY(1) }),
    ...(weights ? lineOf(weights, "line") : []),
    ...points.map((point) => marker(point[2], onScreen(point), pointSize())),
    ...rowLabels(isCrowded() ? [] : points.keys()));
}

function sheetTable(steps) {
  const header = [say("step"), say("row"), "x₁", "x₂", "t", say("score"), "y", "Δw₁", "Δw₂", "Δb", "w₁", "w₂", "b"];
  const tableRow = (tag, cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
  const rows = steps.map((step) => {
    const given = [step.number, run.rows[step.row], ...live.lesson.points[step.row].slice(0, 2), step.t].map(formatNumber);
    const answers = [step.score, step.y, ...step.change, ...step.after].map((value) => (printsKey ? formatValue(value, live.result.exact) : ""));
    return tableRow("td", [...given, ...answers]);
  });
  const start = tableRow("td", [say("start"), ...Array(9).fill(""), ...live.lesson.start.map(formatNumber)]);
  return html("table", {}, html("thead", {}, tableRow("th", header)), html("tbody", {}, start, ...rows));
}

function buildSheet() {
  const { lesson, result } = live;
  const steps = result.steps.slice(0, SHEET_STEPS);
  const last = printsKey && (steps.at(-1)?.after ?? lesson.start);
  const targets = Neuron.RULES[lesson.rule].targets;
  const classes = lesson.classes.map((name, k) => html("p", { class: "key" }, svg("svg", { viewBox: "0 0 30 24" }, marker(k, [15, 12], 8)), `${name}: t = ${formatNumber(targets[k])}`));
  const about = html("div", {},
    ...ruleInWords(lesson).map((sentence) => html("p", {}, sentence)),
    ...settingsOf(lesson).slice(2, 4).map(([name, value]) => html("p", {}, `${name}: ${value}`)),
    ...classes,
    html("p", {}, say("liveTask")),
    html("p", {}, printsKey ? verdictInWords() : say("liveSeparableTask")),
    html("p", {}, steps.length < result.steps.length ? say("liveSheetStops", steps.length, result.steps.length) : ""),
    html("p", {}, printsKey && steps.length ? `${say("stopName")}: ${say(`stopped_${result.reason}`)}` : ""),
    html("p", {}, last && !lineOf(last, "line").length ? say(last[0] || last[1] ? "lineOutside" : "noLineYet") : ""));
  byId("sheet").replaceChildren(
    html("h1", {}, `${lesson.title || say("untitled")}: ${say(printsKey ? "liveKey" : "liveWorksheet")}`),
    html("p", { class: "pupil" }, printsKey ? "" : say("liveName")),
    html("div", { class: "sides" }, about, sheetPicture(last)),
    sheetTable(steps));
}

export function listenToPrinting() {
  const printSheet = (key) => {
    printsKey = key;
    buildSheet();
    window.print();
  };
  byId("print-sheet").onclick = () => printSheet(false);
  byId("print-key").onclick = () => printSheet(true);
  window.addEventListener("beforeprint", buildSheet);
  window.addEventListener("afterprint", () => (printsKey = false));
}
