// The fields and buttons that change the lesson.
import { byId, svg } from "../shared/dom.js";
import { jumpTo } from "../shared/player.js";
import { marker } from "../shared/plot.js";
import { formatNumber, parseNumber, rounded, say, truncated } from "../shared/text.js";
import { isInBox } from "./board.js";
import { changeLesson, checkpoint, reviseLesson, showMessage, undo } from "./changes.js";
import { deletePoint, relabelPoint, selectPoint } from "./editor.js";
import { boxAround, isBox, isLesson, LIMITS, live, openingLesson, PAGE, pointNumbers, wrongRows } from "./lesson.js";
import { readTable, writeTable } from "./paste.js";
import { standardised } from "./scale.js";

// For each field, its value in a lesson, the changes that a new value makes, and the values that it takes.
const anyValue = () => say("liveNeedsValue", LIMITS.value);
const setting = (name, needs) => ({ get: (lesson) => lesson[name], set: (value) => ({ [name]: value }), needs });
const startingWeight = (i) => ({ get: (lesson) => lesson.start[i], set: (value, lesson) => ({ start: lesson.start.with(i, value) }), needs: anyValue });
const coordinate = (axis) => ({
  get: (lesson) => lesson.points[live.selected]?.[axis] ?? "",
  set: (value, lesson) => {
    const point = lesson.points[live.selected].with(axis, value);
    const points = lesson.points.with(live.selected, point);
    return { points, box: isInBox(point, lesson.box) ? lesson.box : boxAround(points) };
  },
  needs: anyValue,
});
const NUMBER_FIELDS = {
  rate: setting("rate", () => say("liveNeedsRate")),
  seed: setting("seed", () => say("liveNeedsSeed")),
  "max-steps": setting("maxSteps", () => say("liveNeedsSteps", String(LIMITS.steps))),
  "start-w1": startingWeight(0), "start-w2": startingWeight(1), "start-b": startingWeight(2),
  "point-x1": coordinate(0), "point-x2": coordinate(1),
};

export function drawSettings() {
  const { lesson, selected, tool } = live;
  for (const [id, { get }] of Object.entries(NUMBER_FIELDS)) {
    if (byId(id) === document.activeElement) continue; // leave the field that is being typed in alone
    byId(id).value = get(lesson);
    byId(id).removeAttribute("aria-invalid");
  }
  byId("settings-title").textContent = say("liveSettings", [`name_${lesson.rule}`], formatNumber(lesson.rate));
  byId("rule").value = lesson.rule;
  byId("order").value = lesson.order;
  byId("tie").disabled = lesson.rule === "mistake";
  byId("tie").value = lesson.rule === "mistake" ? "mistake" : lesson.firesAtZero;
  byId("seed").disabled = lesson.order === "cycle";
  byId("undo").disabled = !live.earlier.length;
  byId("clear").disabled = byId("standardise").disabled = !lesson.points.length;
  byId("quiz-mode").setAttribute("aria-pressed", lesson.quiz);
  for (const button of document.querySelectorAll("[data-tool]")) button.setAttribute("aria-pressed", button.dataset.tool === tool);
  byId("invitation").hidden = tool === "line" || selected !== null;
  byId("point-bar").hidden = tool === "line" || selected === null;
  byId("line-bar").hidden = tool !== "line";
  if (selected !== null) byId("point-name").textContent = say("livePoint", pointNumbers(lesson)[selected]);
  byId("line-score").textContent = lesson.start.some(Boolean) ? say("liveLineScore", wrongRows(lesson, lesson.start).length, lesson.points.length) : say("liveDrawLine");
}

export function drawTools() {
  for (const k of [0, 1]) {
    byId(`tool-${k}`).replaceChildren(svg("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, marker(k, [12, 12], 9)), say("liveAdd", truncated(live.lesson.classes[k], 12)));
  }
}

// The lesson follows the field as it is typed in. While the text is refused, it is as it was before the typing.
function listenToNumberField(field, { get, set, needs }) {
  let before, typed; // the checkpoint before the typing, and the lesson after the latest key
  field.oninput = () => {
    if (live.lesson !== typed) before = checkpoint();
    const changes = set(parseNumber(field.value), before.lesson);
    const allowed = isLesson({ ...before.lesson, ...changes });
    field.setAttribute("aria-invalid", !allowed);
    reviseLesson(before, allowed ? changes : {});
    typed = live.lesson;
  };
  const finish = () => {
    if (field.getAttribute("aria-invalid") === "true") {
      showMessage(say("liveOddField", truncated(field.value, 30), field.labels[0].textContent.trim(), formatNumber(get(live.lesson))) + needs());
    }
    field.value = get(live.lesson);
    field.removeAttribute("aria-invalid");
    typed = null;
  };
  field.onblur = finish;
  field.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && finish());
}

function usePastedTable(text) {
  const { problem, ...table } = readTable(text, live.lesson);
  byId("paste-problem").textContent = problem ?? "";
  if (problem) {
    byId("pasted").value = text;
    if (!byId("paste-dialog").open) byId("paste-dialog").showModal();
    return;
  }
  byId("paste-dialog").close();
  live.selected = null;
  changeLesson(table);
}

function useExample(name) {
  const points = PAGE.examples[name] ?? [];
  const title = points.length === 4 ? name.toUpperCase() : "";
  live.selected = null;
  changeLesson(name === "opening" ? openingLesson() : { title, inputs: ["x1", "x2"], classes: ["0", "1"], points, rows: null, box: boxAround(points) });
  jumpTo(0);
}

function zoomOut() {
  const [left, right, bottom, top] = live.lesson.box;
  const [dx, dy] = [(right - left) / 4, (top - bottom) / 4];
  const wider = [left - dx, right + dx, bottom - dy, top + dy].map((edge) => rounded(edge, 12));
  if (isBox(wider)) changeLesson({ box: wider });
}

export function listenToSettings() {
  for (const [id, access] of Object.entries(NUMBER_FIELDS)) listenToNumberField(byId(id), access);
  for (const button of document.querySelectorAll("[data-tool]")) {
    button.onclick = () => {
      live.tool = button.dataset.tool;
      selectPoint(null);
    };
  }
  byId("rule").onchange = (event) => changeLesson({ rule: event.target.value });
  byId("order").onchange = (event) => changeLesson({ order: event.target.value });
  byId("tie").onchange = (event) => changeLesson({ firesAtZero: event.target.value === "true" });
  for (const button of document.querySelectorAll("[data-example]")) button.onclick = () => useExample(button.dataset.example);
  byId("clear").onclick = () => {
    if (live.tool === "line") live.tool = "1";
    changeLesson({ points: [], rows: null });
  };
  byId("standardise").onclick = byId("take-advice").onclick = () => changeLesson(standardised(live.lesson));
  byId("zeros").onclick = () => changeLesson({ start: [0, 0, 0] });
  byId("random").onclick = () => changeLesson({ start: [0, 0, 0].map(() => Math.floor(1000 * Math.random()) / 1000) });
  byId("flip").onclick = () => changeLesson({ start: live.lesson.start.map((weight) => 0 - weight) });
  byId("relabel").onclick = relabelPoint;
  byId("delete").onclick = deletePoint;
  byId("undo").onclick = undo;
  byId("zoom-out").onclick = zoomOut;
  byId("fit").onclick = () => changeLesson({ box: boxAround(live.lesson.points) });
  byId("open-paste").onclick = () => {
    byId("pasted").value = writeTable(live.lesson);
    byId("paste-problem").textContent = "";
    byId("paste-dialog").showModal();
    byId("pasted").select();
  };
  byId("use-pasted").onclick = () => usePastedTable(byId("pasted").value);
  byId("cancel-paste").onclick = () => byId("paste-dialog").close();
  document.addEventListener("paste", (event) => {
    if (!event.target.closest?.("input, textarea") && !live.lesson.quiz) usePastedTable(event.clipboardData.getData("text/plain"));
  });
}
