// The summary of the run, and its learning curve.
import { byId, html, svg, updateElement } from "./dom.js";
import { tickValues } from "./plot.js";
import { firesAtZero, isGradientRule, lastFrame, ruleName, run, state } from "./run.js";
import { formatNumber, formatTick, roundedAsOnPaper, say } from "./text.js";

const lossChange = ({ losses }) => (losses ? say("lossChange", ...losses.map((value) => formatNumber(roundedAsOnPaper(value)))) : "");

export function stopReason() {
  const { reason, cycle, kept, restarts } = run.stop;
  const why = cycle && reason === "cycle" ? say(cycle[0] ? "cycle" : "cycleFromStart", ...cycle) : say(reason);
  const effort = run.rule ? say("effort", run.stop.updates, run.curve.at(-1)[0]) : "";
  return why + lossChange(run.stop) + effort + (kept && kept !== "last" ? say(kept) : "") + (restarts ? say("restarts", restarts) : "");
}

// Under a rule with a loss, the line can look right after a run that went wrong, so how it ended leads the page.
export function drawHeadline() {
  const { reason, losses } = run.stop;
  const failed = losses && reason !== "separated" && reason !== "converged" && losses[1] > losses[0];
  byId("headline").textContent = losses ? say(reason) + lossChange(run.stop) : "";
  byId("headline").classList.toggle("mistake", Boolean(failed));
}

// What happens at a score of 0, with the rule's own y.
export const tieRule = () => say((run.rule ?? run).tie, formatNumber((run.rule?.targets ?? [0, 1])[Number(firesAtZero())]));

function verdict() {
  if (!run.verdict) return say("unknown");
  const about = run.unit === "point" ? "" : say("aboutFeatures", run.inputs.join(", ") + (run.inputs.length < run.totalInputs ? ", …" : ""), run.totalInputs);
  if (run.verdict.separable) return say("yes") + about;
  const listed = (members) => members.slice(0, 8).map((i) => run.rows[i]).join(", ") + (members.length > 8 ? ", …" : "");
  return say("no", ...run.verdict.witness.map(listed)) + about;
}

export function buildFacts() {
  const kept = run.frames.length - 2;
  const thinned = [
    run.rule && kept < run.steps && say("someSteps", kept, run.steps),
    !run.rule && kept > 0 && say("someMoments"),
    run.labels.length < run.totalRows && say("someRows", run.labels.length, run.totalRows),
  ];
  const facts = {
    ruleName: run.rule && `${say(`formula_${ruleName()}`, String(run.rule.rate))} ${say(run.rule.joint ? "joint" : `output_${ruleName()}`)}`,
    marginTitle: run.rule?.margin && say(run.rule.joint ? "jointMargin" : "margin", String(run.rule.margin)),
    tieName: run.rule ? !run.rule.joint && !isGradientRule() && tieRule() : run.meanings.length && tieRule(),
    epochName: say("epochMeans"),
    stopName: stopReason(),
    verdictName: verdict(),
    thinName: thinned.filter(Boolean).join(""),
  };
  const entries = Object.entries(facts).filter(([, text]) => text);
  byId("facts").replaceChildren(...entries.flatMap(([name, text]) => [html("dt", {}, say(name)), html("dd", {}, text)]));
}

// The segments of the curve. A circuit has one for each neuron, which counts its own epochs. Other models have one.
function curveParts() {
  if (!run.turns?.length) return [{ name: "", before: 0, points: run.curve }];
  let before = 0;
  return run.turns.map((epochs, k) => {
    const part = { name: run.hidden[k] ?? "y", before, points: run.curve.filter(([epoch]) => epoch > before && epoch <= before + epochs) };
    before += epochs;
    return part;
  }).filter(({ points }) => points.length);
}

function drawCurvePart({ name, before, points }, x, y) {
  const [first, last] = [points[0][0], points.at(-1)[0]];
  const segmentWidth = x(last) - x(first);
  const tickEpochs = tickValues(first - before, Math.max(first + 1, last) - before).filter((epoch) => Number.isInteger(epoch) && epoch + before <= last);
  const every = Math.ceil((tickEpochs.length * 10 * (1 + formatTick(last - before).length)) / (segmentWidth + 30));
  const epochs = name && segmentWidth < 20 ? [] : tickEpochs.filter((_, index) => index % every === 0);
  return [
    svg("path", { class: "arrow", d: "M" + points.map(([epoch, value]) => [x(epoch), y(value)]).join("L") }),
    ...(run.curve.length <= 42 ? points.map(([epoch, value]) => svg("circle", { class: "dot", cx: x(epoch), cy: y(value), r: 3.5 })) : []),
    ...epochs.map((epoch) => svg("text", { class: "tick", x: x(epoch + before), y: 140 }, formatTick(epoch))),
    ...(name ? [svg("text", { class: "halo part", x: x(first) + segmentWidth / 2, y: -2 }, x(last + 1) - x(first) < 9 * name.length ? "" : name)] : []),
  ];
}

function curveTitle() {
  if (run.curveOf === "errors") return say("errorCurve");
  if (run.curveOf === "loss") return say("lossCurve", [`loss_${ruleName()}`], String(run.rule.rate));
  return say(run.turns?.length ? "turnsCurve" : run.rule?.margin ? "marginCurve" : "curve");
}

export function drawCurve() {
  byId("errors").hidden = !run.curve.length;
  if (!run.curve.length) return;
  byId("curve-title").textContent = curveTitle();
  const [first, last, highest] = [run.curve[0][0], run.curve.at(-1)[0], Math.max(...run.curve.map(([, value]) => value)) || 1];
  const counts = run.curve.every(([, value]) => Number.isInteger(value));
  const levels = tickValues(0, highest).filter((level) => !counts || Number.isInteger(level));
  // The view box follows the element's width, so that the labels are as large as the text around them.
  const width = Math.max(300, (16 * byId("curve").clientWidth) / parseFloat(getComputedStyle(document.body).fontSize));
  const left = 30 + 9 * Math.max(...levels.map((level) => formatTick(level).length));
  const x = (epoch) => left + ((width - left - 30) * (epoch - first)) / Math.max(1, last - first);
  const y = (value) => 120 - 108 * (value / highest);
  const parts = [];
  if (run.stop.reason === "cycle" && run.stop.cycle) {
    const [from, to] = [x(run.stop.cycle[0] + 1) - 10, x(run.stop.cycle[1]) + 10];
    parts.push(svg("rect", { class: "cycle", x: from, y: 2, width: to - from, height: 118 }));
  }
  for (const level of levels) {
    parts.push(svg("path", { class: "axis", d: `M${left - 6},${y(level)}H${width - 24}` }));
    parts.push(svg("text", { class: "tick end", x: left - 14, y: y(level) + 5 }, formatTick(level)));
  }
  parts.push(svg("text", { x: (left + width - 30) / 2, y: 160 }, say("epochAxis")), ...curveParts().flatMap((part) => drawCurvePart(part, x, y)));
  const now = state.frame === lastFrame() ? last : run.frames[state.frame].epoch ?? 0;
  if (now >= first) parts.push(svg("path", { class: "old", d: `M${x(Math.min(now, last))},2V120` }));
  const top = run.turns?.length ? -18 : 0;
  updateElement(byId("curve"), { viewBox: `0 ${top} ${width} ${166 - top}` }, []).replaceChildren(...parts);
}
