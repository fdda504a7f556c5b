// The table of steps. A click on a row goes to that step. A cell is a text, a number or a vector.
import { neuronName } from "./arithmetic.js";
import { byId, copyToClipboard, html } from "./dom.js";
import { inputsOf, isMistake, lastFrame, run, state } from "./run.js";
import { formatNumber, formatVector, frameName, say } from "./text.js";

// Laying out thousands of lines takes a second, so a long table is shown one part at a time.
const MAX_LINES = 420;
let shown = { from: 0, to: 0 }; // the frames whose lines are on the page

function tableLines() {
  if (!run.rule) {
    const lines = run.frames.map((frame, index) => ({ index, cells: [frameName(index), run.panels[0].views[frame.view].wrong] }));
    return { header: [say("moment"), say("wrongColumn")], lines };
  }
  const several = run.classes.length > 2;
  const jointColumns = run.rule.joint ? [say("rival"), say("lead")] : [];
  const header = [say("step"), say("epoch"), say("row"), ...(several ? [say("neuron")] : []), "x", "t", say("score"), ...jointColumns, "y", "Δw", "Δb", "w", "b"];
  const varying = run.frames.some((frame) => frame.inputs);
  if (varying) header.push(say("shownInputs"));
  const lines = run.frames.flatMap((frame, index) => frame.neurons.map((n) => {
    const neuronColumn = several ? [neuronName(n)] : [];
    const weights = [n.newW ?? n.w, n.newB ?? n.b, ...(varying ? [inputsOf(frame).join(", ")] : [])];
    if (!frame.step) return { index, cells: [frameName(index), "", "", ...neuronColumn, [], "", "", ...jointColumns.map(() => ""), "", [], "", ...weights] };
    const change = [n.dw ?? n.w.map(() => 0), n.db ?? 0];
    const rival = run.rule.joint ? [run.classes[frame.rival].name, frame.lead] : [];
    const cells = [frame.step, frame.epoch, run.rows[frame.point], ...neuronColumn, frame.x, n.t, n.score, ...rival, n.y, ...change, ...weights];
    return { index, cells, updated: isMistake(n) };
  }));
  return { header, lines };
}

function cellText(cell) {
  if (Array.isArray(cell)) return cell.length ? formatVector(cell) : "";
  return typeof cell === "number" ? formatNumber(cell) : cell;
}

// Builds the part of the table that holds the current frame. Printing asks for more lines.
export function buildTable(maxLines = MAX_LINES) {
  const { header, lines } = tableLines();
  const frames = Math.min(run.frames.length, Math.ceil((maxLines * run.frames.length) / lines.length));
  const from = state.frame - (state.frame % frames);
  shown = { from, to: Math.min(lastFrame(), from + frames - 1) };
  const columns = header.map((name) => ({ w: { class: "weights" }, b: { class: "bias" } })[name] ?? {});
  const rows = lines.filter(({ index }) => index >= from && index <= shown.to).map(({ index, cells, updated }) => {
    const written = cells.map((cell, j) => html("td", columns[j], cellText(cell)));
    return html("tr", { "data-frame": index, class: updated ? "updated" : "" }, ...written);
  });
  const link = (index, text) => html("tr", { "data-frame": index, class: "more" }, html("td", { colspan: header.length }, text));
  if (from > 0) rows.unshift(link(from - 1, say("earlierSteps")));
  if (shown.to < lastFrame()) rows.push(link(shown.to + 1, say("laterSteps")));
  const head = html("thead", {}, html("tr", {}, ...header.map((name, j) => html("th", columns[j], name))));
  byId("table").replaceChildren(head, html("tbody", {}, ...rows));
}

export function highlightCurrentRow() {
  if (state.frame < shown.from || state.frame > shown.to) buildTable();
  for (const row of document.querySelectorAll("tr.current")) row.classList.remove("current");
  const rows = document.querySelectorAll(`tr[data-frame="${state.frame}"]`);
  for (const row of rows) row.classList.add("current");
  // Only the table scrolls; the page stays where the reader put it.
  const [scroller, top] = [byId("scroller"), rows[0].offsetTop];
  const [margin, room] = [2 * rows[0].offsetHeight, scroller.clientHeight];
  if (top < scroller.scrollTop + margin || top > scroller.scrollTop + room - margin) scroller.scrollTop = top - room / 2;
}

// The table as tab-separated text, with a column for each entry of a vector. Text that a spreadsheet
// would run as a formula gets an apostrophe before it.
function tableAsText() {
  const { header, lines } = tableLines();
  const isFormula = (cell) => /^\s*["=+\-@＝＋－＠]/.test(cell) && Number.isNaN(Number(cell));
  const safe = (cell) => (isFormula(cell) ? `'${cell}` : cell);
  // Where the inputs that are written out change from step to step, the last column names them.
  const entries = run.frames.some((frame) => frame.inputs) ? run.inputs.map((_, j) => j + 1) : run.inputs;
  const names = header.flatMap((name, j) => (Array.isArray(lines[0].cells[j]) ? entries.map((entry) => `${name}(${entry})`) : name));
  const spread = ({ cells }) => cells.flatMap((cell) => (Array.isArray(cell) ? entries.map((_, j) => cell[j] ?? "") : cell));
  return [names, ...lines.map(spread)].map((cells) => cells.map(safe).join("\t")).join("\n");
}

export function copyTable() {
  copyToClipboard(tableAsText(), () => {
    byId("copy").textContent = say("copied");
    setTimeout(() => (byId("copy").textContent = say("copy")), 1500);
  });
}
