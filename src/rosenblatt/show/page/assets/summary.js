// The facts of the run, and its error curve.
function whyStopped() {
  const { reason, cycle, kept, restarts } = run.stop;
  const why = cycle && reason === "cycle" ? say(cycle[0] ? "cycle" : "cycleFromStart", ...cycle) : say(reason);
  const effort = run.rule ? say("effort", run.stop.updates, run.curve.at(-1)[0]) : "";
  return why + effort + (kept && kept !== "last" ? say(kept) : "") + (restarts ? say("restarts", restarts) : "");
}

function verdict() {
  if (!run.verdict) return say("unknown");
  if (run.verdict.separable) return say("yes");
  const listed = (members) => members.slice(0, 8).map((i) => run.rows[i]).join(", ") + (members.length > 8 ? ", …" : "");
  return say("no", ...run.verdict.witness.map(listed));
}

function buildFacts() {
  const kept = run.frames.length - 2;
  const thinned = [
    run.rule && kept < run.steps && say("someSteps", kept, run.steps),
    !run.rule && kept > 0 && say("someMoments"),
    run.labels.length < run.totalRows && say("someRows", run.labels.length, run.totalRows),
  ];
  const facts = {
    ruleName: run.rule && say("rate", String(run.rule.rate)) + (run.rule.joint ? say("joint") : "") + (run.rule.margin ? say("margin", String(run.rule.margin)) : ""),
    tieName: run.rule && !run.rule.joint && say(run.rule.tie),
    stopName: whyStopped(),
    verdictName: verdict(),
    thinName: thinned.filter(Boolean).join(""),
  };
  const entries = Object.entries(facts).filter(([, text]) => text);
  byId("facts").replaceChildren(...entries.flatMap(([name, text]) => [html("dt", {}, say(name)), html("dd", {}, text)]));
}

function drawCurve() {
  byId("errors").hidden = !run.curve.length;
  if (!run.curve.length) return;
  byId("curve-title").textContent = say("curve");
  const [epochs, most] = [run.curve.at(-1)[0], Math.max(1, ...run.curve.map(([, count]) => count))];
  // Drawn to the width that it has, so that its labels are as large as the text around it.
  const width = Math.max(300, (16 * byId("curve").clientWidth) / parseFloat(getComputedStyle(document.body).fontSize));
  const x = (epoch) => 66 + ((width - 90) * (epoch - 1)) / Math.max(1, epochs - 1);
  const y = (count) => 120 - (108 * count) / most;
  const whole = (low, high) => roundNumbers(low, high).filter(Number.isInteger);
  const parts = [];
  if (run.stop.reason === "cycle" && run.stop.cycle) {
    const [from, to] = [x(run.stop.cycle[0] + 1) - 10, x(run.stop.cycle[1]) + 10];
    parts.push(svg("rect", { x: from, y: 2, width: to - from, height: 118, fill: "#fdeceb" }));
  }
  for (const count of whole(0, most)) {
    parts.push(svg("path", { class: "axis", d: `M60,${y(count)}H${width - 18}` }), svg("text", { class: "tick end", x: 52, y: y(count) + 5 }, number(count)));
  }
  parts.push(...whole(1, Math.max(2, epochs)).filter((epoch) => epoch <= epochs).map((epoch) => svg("text", { class: "tick", x: x(epoch), y: 140 }, number(epoch))));
  parts.push(svg("text", { x: width / 2 + 21, y: 160 }, say("epoch")));
  parts.push(svg("path", { class: "arrow", d: "M" + run.curve.map(([epoch, count]) => [x(epoch), y(count)]).join("L") }));
  if (run.curve.length <= 40) parts.push(...run.curve.map(([epoch, count]) => svg("circle", { cx: x(epoch), cy: y(count), r: 3.5 })));
  const now = state.frame === lastFrame ? epochs : run.frames[state.frame].epoch;
  if (now) parts.push(svg("path", { class: "old", d: `M${x(Math.min(now, epochs))},2V120` }));
  filled(byId("curve"), { viewBox: `0 0 ${width} 166` }, []).replaceChildren(...parts);
}
