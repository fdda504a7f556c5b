// A run that the student has kept, beside the present one.
const keptResults = new WeakMap();
function keptResult() {
  const { kept } = live.lesson;
  if (!keptResults.has(kept)) keptResults.set(kept, learnLesson(kept));
  return keptResults.get(kept);
}

const choiceText = (id, value) => [...byId(id).options].find((option) => option.value === String(value)).textContent;
const weightsText = ([w1, w2, b], exact = true) => `w = (${written(w1, exact)}, ${written(w2, exact)}), b = ${written(b, exact)}`;

// A few sentences.
function ruleInWords({ rule, rate, firesAtZero: fires }) {
  const tie = ["step", "sign"].includes(rule) ? say(fires ? "liveTieHigh" : "liveTieLow", number(Neuron.RULES[rule].targets[Number(fires)])) : "";
  return [say(`output_${rule}`), tie, say(`formula_${rule}`, number(rate))].filter(Boolean);
}

// Pairs of a name and its value.
function settingsOf(lesson) {
  return [
    [say("ruleName"), choiceText("rule", lesson.rule)],
    [say("liveRate"), number(lesson.rate)],
    [say("liveStart"), weightsText(lesson.start)],
    [say("liveOrder"), choiceText("order", lesson.order) + (lesson.order === "cycle" ? "" : ` (${say("liveSeed")} ${lesson.seed})`)],
    [say("liveTie"), choiceText("tie", lesson.rule === "mistake" ? "mistake" : lesson.firesAtZero)],
  ];
}

function outcomeOf(lesson, result) {
  return [
    [say("liveUpdates"), inWords(result.updates)],
    [say("liveEpochs"), inWords(result.mistakes.length)],
    [say("result"), weightsText(faithful(result.weights, lesson, result.exact))],
    [say("liveWrongPoints"), `${wrongRows(lesson, result.weights).length} / ${lesson.points.length}`],
    [say("stopName"), say(`stopped_${result.reason}`)],
  ];
}

function drawComparison() {
  const { lesson, result } = live;
  byId("comparison").hidden = !lesson.kept || lesson.quiz;
  if (!lesson.kept) return;
  const [now, then] = [[lesson, result], [lesson.kept, keptResult()]].map((pair) => [...settingsOf(pair[0]), ...outcomeOf(...pair)]);
  const rows = now.map(([name, value], i) =>
    html("tr", { class: value === then[i][1] ? "" : "differs" }, html("th", { scope: "row" }, name), html("td", {}, value), html("td", {}, then[i][1])));
  const head = html("tr", {}, html("td"), html("th", { scope: "col" }, say("liveThisRun")), html("th", { scope: "col" }, say("liveKept")));
  byId("compared").replaceChildren(head, ...rows);
}

function listenToComparison() {
  const alone = () => ({ ...live.lesson, kept: null });
  byId("keep").onclick = () => {
    change({ kept: alone() });
    byId("comparison").scrollIntoView({ block: "nearest" });
  };
  byId("swap").onclick = () => change({ ...live.lesson.kept, kept: alone() });
  byId("forget").onclick = () => change({ kept: null });
}
