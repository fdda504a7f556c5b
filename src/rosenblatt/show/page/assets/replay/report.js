// How good a trained model is: its accuracy, its mistakes by class, and the columns that matter.
import { byId, html, paragraph } from "../shared/dom.js";
import { run } from "../shared/run.js";
import { localise, say, truncated } from "../shared/text.js";

function smallTable(header, rows) {
  const line = ([name, ...cells]) => html("tr", {}, html("th", { scope: "row" }, name), ...cells.map((cell) => html("td", {}, cell)));
  const head = header ? [html("tr", {}, ...header.map((name) => html("th", { scope: "col" }, name)))] : [];
  return html("div", { class: "scrolls", tabindex: 0 }, html("table", { class: "small" }, ...head, ...rows.map(line)));
}

function accuracies({ test, training, interval, balanced, baseline }) {
  const { percent, right, rows } = test ?? training;
  return [
    html("p", {}, html("strong", { class: "headline" }, percent), " ", say(test ? "testAccuracy" : "trainingOnly", right, rows)),
    ...(test ? [paragraph(say("interval", ...interval))] : []),
    paragraph(say("balanced", balanced)),
    ...(test ? [paragraph(say("trainingAccuracy", training.percent, training.right, training.rows))] : []),
    paragraph(say("baseline", baseline), "note"),
  ];
}

function confusion({ test, confusion: counts, unseen }) {
  const names = run.classes.map(({ name }) => truncated(name, 16));
  const cell = (count, right) => html("span", { class: !count ? "" : right ? "right" : "mistake" }, localise(count));
  const rows = counts.map((row, k) => [names[k], ...row.map((count, predicted) => cell(count, predicted === k))]);
  if (unseen.some(Boolean)) rows.push([say("neverSeen"), ...unseen.map((count) => cell(count, false))]);
  return [html("h3", {}, say(test ? "testConfusion" : "trainingConfusion")), smallTable([say("trueAndPredicted"), ...names], rows)];
}

function leadingColumns({ columns }) {
  const rows = columns.map(([name, rise]) => [truncated(name, 24), html("meter", { value: rise, max: columns[0][1] }), rise]);
  return [html("h3", {}, say("whatMatters")), smallTable(null, rows), paragraph(say("importance"), "note")];
}

export function buildReport() {
  const { report } = run;
  byId("report").hidden = !report;
  if (!report) return;
  const parts = [accuracies(report), confusion(report), ...(report.columns.length ? [leadingColumns(report)] : [])];
  byId("report").replaceChildren(html("h2", {}, say("howWell", report.label)), ...parts.map((part) => html("div", {}, ...part)));
}
