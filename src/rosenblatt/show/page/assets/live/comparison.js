// The table that compares a run that the student has kept with the current one.
import { byId, html } from "../shared/dom.js";
import { localise, say } from "../shared/text.js";
import { changeLesson } from "./changes.js";
import { settingsOf, weightsText } from "./descriptions.js";
import { shortestWeights } from "./frames.js";
import { learnLesson, live, wrongRows } from "./lesson.js";

const keptResults = new WeakMap();
export function keptResult() {
  const { kept } = live.lesson;
  if (!keptResults.has(kept)) keptResults.set(kept, learnLesson(kept));
  return keptResults.get(kept);
}

const hasOtherPoints = () => String(live.lesson.kept.points) !== String(live.lesson.points);
export const keptName = () => (hasOtherPoints() ? say("liveKeptOther") : say("liveKept"));

function outcomeOf(lesson, result) {
  return [
    [say("liveUpdates"), localise(result.updates)],
    [say("liveEpochs"), localise(result.mistakes.length)],
    [say("result"), weightsText(shortestWeights(result.weights, lesson, result.exact))],
    [say("liveWrongPoints"), `${wrongRows(lesson, result.weights).length} / ${lesson.points.length}`],
    [say("stopName"), say(`stopped_${result.reason}`)],
  ];
}

export function drawComparison() {
  const { lesson, result } = live;
  byId("comparison").hidden = !lesson.kept || lesson.quiz;
  if (!lesson.kept) return;
  const [now, then] = [[lesson, result], [lesson.kept, keptResult()]].map((pair) => [...settingsOf(pair[0]), ...outcomeOf(...pair)]);
  const rows = now.map(([name, value], i) =>
    html("tr", { class: value === then[i][1] ? "" : "differs" }, html("th", { scope: "row" }, name), html("td", {}, value), html("td", {}, then[i][1])));
  const head = html("tr", {}, html("td"), html("th", { scope: "col" }, say("liveThisRun")), html("th", { scope: "col" }, keptName()));
  byId("compared").replaceChildren(head, ...rows);
}

export function listenToComparison() {
  const alone = () => ({ ...live.lesson, kept: null });
  byId("keep").onclick = () => {
    changeLesson({ kept: alone() });
    byId("comparison").scrollIntoView({ block: "nearest" });
  };
  byId("swap").onclick = () => changeLesson({ ...live.lesson.kept, kept: alone() });
  byId("forget").onclick = () => changeLesson({ kept: null });
}
