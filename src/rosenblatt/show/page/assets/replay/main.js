// The entry point of the replay page, which steps through a run that Python has recorded.
import { showReport } from "../report/report.js";
import { replaceAddress, stepAndLanguage } from "../shared/address.js";
import { drawArithmetic } from "../shared/arithmetic.js";
import { byId, html, svg } from "../shared/dom.js";
import { addressParameters, preferredLanguage } from "../shared/language.js";
import { drawControls, frameForKey, frameOfStep, jumpTo, listenToControls, pause } from "../shared/player.js";
import { drawPicture, VIEW_BOX } from "../shared/plot.js";
import { isGradientRule, onRedraw, run, setRun, state } from "../shared/run.js";
import { buildFacts, drawCurve, drawHeadline } from "../shared/summary.js";
import { buildTable, highlightCurrentRow } from "../shared/table.js";
import { otherLanguage, say, shortClassName, translate } from "../shared/text.js";
import { canTry, listenToTrial, startTrial, trialLine } from "./trial.js";

setRun(JSON.parse(byId("run").textContent));

function draw() {
  drawControls();
  byId("try").textContent = say(state.trial ? "stopTrying" : "tryIt");
  byId("try").setAttribute("aria-pressed", Boolean(state.trial));
  byId("trial").hidden = !state.trial;
  drawPicture();
  drawArithmetic();
  drawCurve();
  highlightCurrentRow();
  if (!state.timer) replaceAddress(`#${stepAndLanguage()}`); // browsers limit how often the address may change
}

function toggleTrial() {
  pause();
  if (state.trial) state.trial = null;
  else startTrial();
  draw();
  // The fields should be in sight too, but the line that can be dragged matters more, so it comes last.
  if (state.trial) for (const id of ["trial", "panels"]) byId(id).scrollIntoView({ block: "nearest" });
}

function readAddress() {
  const address = addressParameters();
  const step = address.get("step") ?? (run.saved ? "end" : 0);
  const wanted = step === "end" ? Infinity : Number(step) || 0;
  const index = frameOfStep(wanted);
  setLanguage(preferredLanguage());
  jumpTo(index);
}

function setLanguage(language) {
  translate(language);
  byId("title").textContent = run.title || say("untitled");
  byId("trial-class").replaceChildren(...run.classes.map((_, k) => html("option", { value: k }, say("againstRest", shortClassName(k, 20)))));
  byId("trial-class").value = trialLine.target;
  drawHeadline();
  buildTable();
  buildFacts();
  showReport(language);
}

function onKey(event) {
  const { target } = event;
  const needsKeys = target.matches("input[type=text], select, #report input") || (target.matches(".scrolls") && target.scrollWidth > target.clientWidth);
  const index = frameForKey(event.key);
  if (state.trial || needsKeys || index === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  jumpTo(index);
}

onRedraw(draw);
byId("panels").append(...run.panels.map(() => svg("svg", { viewBox: VIEW_BOX, role: "img", "aria-labelledby": "wrong" })));
document.querySelector("main").classList.toggle("two-panels", run.panels.length > 1);
document.querySelector("main").classList.toggle("short-table", !run.rule);
document.querySelector("main").classList.toggle("with-loss", isGradientRule());
byId("next-mistake").hidden = !run.rule;
byId("try").hidden = !canTry();
byId("trial-class").hidden = run.classes.length === 2;

listenToControls();
byId("language").onclick = () => { setLanguage(otherLanguage()); draw(); };
byId("try").onclick = toggleTrial;
byId("replay-title").hidden = byId("replay-note").hidden = !run.saved;
// Below a report, the steps would fill many sheets, so only their own button prints them.
byId("print").onclick = () => { document.body.classList.add("printing-steps"); print(); };
addEventListener("beforeprint", () => buildTable(Infinity));
addEventListener("afterprint", () => { document.body.classList.remove("printing-steps"); buildTable(); draw(); });
document.addEventListener("keydown", onKey);
addEventListener("resize", drawCurve);
addEventListener("hashchange", readAddress);
listenToTrial();
readAddress();
