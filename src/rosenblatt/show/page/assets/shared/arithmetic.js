// The diagram of the neuron or network, and this step's arithmetic. Every number comes from the run.
import { byId, html, paragraph, svg, updateElement } from "./dom.js";
import { firesAtZero, inputsOf, isGradientRule, isMistake, lastFrame, nextMistake, redraw, ruleName, run, state } from "./run.js";
import { stopReason, tieRule } from "./summary.js";
import { bracketed, distinctlyTruncated, formatNumber, formatVector, frameName, isWide, rounded, say, shortClassName } from "./text.js";

export const neuronName = (neuron) => run.classes[run.classes.length === 2 ? 1 : neuron.k].name;

function shownNeuron(frame) {
  const find = (test) => frame.neurons.find(test);
  return find((n) => n.k === state.neuron) ?? find(isMistake) ?? find((n) => n.t === 1) ?? frame.neurons[0];
}

function edge([x1, y1], [x2, y2], weight, largest) {
  const style = `stroke-width:${1 + (4 * Math.abs(weight)) / (largest || 1)}`;
  return svg("line", { class: weight < 0 ? "edge negative" : "edge", x1, y1, x2, y2, style });
}

// An SVG path for each activation function: the graph of y against the score.
const ACTIVATIONS = { step: "h15v-20h15", adaline: "l30,-20", sigmoid: "c22,0 8,-20 30,-20" };

export function drawNeuron(frame, neuron) {
  const inputs = [...inputsOf(frame).map((name, j) => [name, frame.x?.[j], neuron.w[j]]), [say("bias"), 1, neuron.b]];
  const spacing = inputs.length > 4 ? 36 : 52;
  const middle = (spacing * inputs.length) / 2;
  const largest = Math.max(...inputs.map((input) => Math.abs(input[2])));
  const maxLetters = (name) => (isWide(name) ? 14 : 26) - (byId("diagram").clientWidth < 450 ? 6 : 0);
  const left = Math.min(100, ...inputs.map(([name]) => 128 - (isWide(name) ? 17 : 10) * Math.min(name.length, maxLetters(name))));
  const parts = inputs.flatMap(([name, value, weight], j) => {
    const y = spacing * (j + 0.5);
    const node = frame.step
      ? [svg("rect", { class: "node", x: 138, y: y - 14, width: 78, height: 28, rx: 14 }), svg("text", { x: 177, y: y + 5 }, formatNumber(rounded(value, 4)))]
      : [svg("circle", { class: "node", cx: 146, cy: y, r: 8 })];
    return [
      edge([frame.step ? 216 : 146, y], [326, y], weight, largest),
      edge([326, y], [400, middle], weight, largest),
      svg("text", { class: "end", x: 132, y: y + 5 }, svg("title", {}, name), distinctlyTruncated(name, inputsOf(frame), maxLetters(name))),
      ...node,
      svg("text", { class: "weight", x: frame.step ? 272 : 240, y: y - 8 }, "× " + formatNumber(weight)),
    ];
  });
  const activation = (!state.trial && ACTIVATIONS[ruleName()]) || ACTIVATIONS.step;
  parts.push(
    svg("path", { class: "arrow", d: `M400,${middle}H560` }),
    svg("rect", { class: "node", x: 366, y: middle - 30, width: 96, height: 60, rx: 30 }),
    svg("text", { x: 414, y: middle + (frame.step ? -6 : 5) }, "Σ"),
    svg("text", { x: 414, y: middle + 16 }, frame.step ? formatNumber(neuron.score) : ""),
    svg("rect", { class: "node", x: 480, y: middle - 20, width: 44, height: 40, rx: 5 }),
    run.rule?.joint && !state.trial ? svg("text", { x: 502, y: middle + 5 }, "max") : svg("path", { class: "arrow", d: `M487,${middle + 10}${activation}` }),
    svg("circle", { class: neuron.y === 1 ? "node fired" : "node", cx: 570, cy: middle, r: 28 }),
    ...(frame.step && String(neuron.y).length > 1
      ? [svg("text", { x: 570, y: middle - 8 }, "y"), svg("text", { x: 570, y: middle + 11 }, formatNumber(rounded(neuron.y, 2)))]
      : [svg("text", { x: 570, y: middle + 5 }, frame.step ? `y = ${formatNumber(neuron.y)}` : "y")]),
  );
  updateElement(byId("diagram"), { viewBox: `${left} -8 ${602 - left} ${2 * middle + 8}` }, parts);
}

// A label that runs beside an edge, on the side away from the middle of the diagram.
function edgeLabel([x1, y1], [x2, y2], text, inLowerHalf) {
  const degrees = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
  const transform = `translate(${x1} ${y1}) rotate(${degrees})`;
  return svg("text", { class: "weight", x: 78, y: inLowerHalf ? 20 : -8, transform }, text);
}

function drawNetwork({ first, output }) {
  const sizes = [run.inputs.length, first.length, output.length];
  const height = Math.max(260, 40 * Math.max(...sizes));
  const at = (layer, i) => [[110, 300, 440][layer], (height * (i + 0.5)) / sizes[layer]];
  const labelled = sizes[0] * sizes[1] <= 6 && sizes[2] === 1;
  const left = run.inputs.every((name) => name.length <= 3) ? 50 : run.inputs.some(isWide) ? -60 : 0;
  const trim = Math.max(0, height / Math.max(...sizes) / 2 - 28);
  const [edges, labels] = [[], []];
  [first, output].forEach((neurons, layer) => {
    const largest = Math.max(...neurons.flatMap((neuron) => neuron.w.map(Math.abs)));
    neurons.forEach((neuron, i) => neuron.w.forEach((weight, j) => {
      const [from, to] = [at(layer, j), at(layer + 1, i)];
      edges.push(edge(from, to, weight, largest));
      if (labelled) labels.push(edgeLabel(from, to, formatNumber(rounded(weight, 3)), from[1] > height / 2));
    }));
  });
  const nodes = sizes.flatMap((size, layer) => Array.from({ length: size }, (_, i) => {
    const [x, y] = at(layer, i);
    const name = layer ? svg("text", { x, y: y + 5 }, layer === 1 ? run.hidden[i] : "y") : svg("text", { class: "end", x: x - 14, y: y + 5 }, distinctlyTruncated(run.inputs[i], run.inputs, 9));
    return [svg("circle", { class: "node", cx: x, cy: y, r: layer ? 18 : 8 }), name];
  }).flat());
  updateElement(byId("diagram"), { viewBox: `${left} ${trim} ${462 - left} ${height - 2 * trim}` }, [...edges, ...labels, ...nodes]);
}

function weightedSum({ w, b }, names, partial) {
  const terms = w.map((weight, j) => [weight, `·${names[j]}${partial && j === w.length - 1 ? " + …" : ""}`]);
  const text = [...terms, [b, ""]].map(([value, name]) => ` ${value < 0 ? "−" : "+"} ${Math.abs(value)}${name}`).join("");
  return (text.startsWith(" −") ? "−" : "") + text.slice(3);
}

export const firingCondition = (neuron, names, partial) => `${say("firesWhen")} ${weightedSum(neuron, names, partial)} ${firesAtZero() ? "≥" : ">"} 0`;

function comparison(value, threshold) {
  const relation = value > threshold ? ">" : value < threshold ? "<" : "=";
  return `${formatNumber(value)} ${relation} ${formatNumber(threshold)}${threshold ? ` [${say("marginName")}]` : ""}`;
}

// How a threshold neuron gets its y from its score. With a margin, the correct sign is not enough.
function thresholdLines(neuron) {
  const { score, t, y } = neuron;
  const outcome = y === t ? paragraph(say("isRight"), "right") : paragraph(say("isWrong"), "mistake");
  if (ruleName() === "mistake") {
    const product = `t·${say("score")} = ${bracketed(t)}×${bracketed(score)} = ${formatNumber(t * score)} ${t * score > 0 ? ">" : "≤"} 0`;
    return [paragraph(product), t * score > 0 ? paragraph(say("agrees"), "right") : paragraph(say("disagrees"), "mistake")];
  }
  if (!run.rule.margin) return [paragraph(`${comparison(score, 0)}  →  y = ${formatNumber(y)},  t = ${formatNumber(t)}`), outcome];
  const threshold = formatNumber(t === 1 ? run.rule.margin : -run.rule.margin);
  const onItsSide = t === 1 ? score > 0 : score < 0;
  const why = say(y === t ? "clearOfMargin" : onItsSide ? "inMargin" : "wrongSide", formatNumber(score), formatNumber(y));
  return [paragraph(say(t === 1 ? "needsAbove" : "needsBelow", formatNumber(t), threshold)), paragraph(why), outcome];
}

function gradientLines(neuron) {
  const { score, t, y } = neuron;
  const mistake = isMistake(neuron) ? [paragraph(say("onWrongSide"), "mistake")] : [];
  const formula = ruleName() === "sigmoid" ? `1 / (1 + e^−${bracketed(score)})` : say("score");
  return [paragraph(`y = ${formula} = ${formatNumber(y)},  t = ${formatNumber(t)}`), ...mistake, paragraph(say("inProportion"))];
}

// Under the joint rule, y follows from the lead of the row's own class over its best rival.
function jointLines(frame, neuron) {
  const [own, rival] = [frame.neurons.find((n) => n.t === 1), frame.neurons.find((n) => n.k === frame.rival)];
  const names = [neuronName(own), neuronName(rival)];
  return [
    paragraph(`${say("leadOf", ...names)} ${formatNumber(own.score)} − ${bracketed(rival.score)} = ${comparison(frame.lead, run.rule.margin)}`),
    own.y ? paragraph(say("ownWins", names[0]), "right") : paragraph(say(frame.lead > 0 ? "narrowLead" : "rivalWins", ...names), "mistake"),
    paragraph(`${neuronName(neuron)}:  y = ${neuron.y},  t = ${neuron.t}`),
  ];
}

function stepLines(frame, neuron) {
  const products = neuron.w.map((weight, j) => `${bracketed(weight)}×${bracketed(frame.x[j])}`);
  if (neuron.rest !== undefined) products.push(`${bracketed(neuron.rest)} [${say("others")}]`);
  const lines = [
    paragraph(`${say("score")} = w·x + b = ${products.join(" + ")} + ${bracketed(neuron.b)} = ${formatNumber(neuron.score)}`),
    ...(run.rule.joint ? jointLines(frame, neuron) : isGradientRule() ? gradientLines(neuron) : thresholdLines(neuron)),
  ];
  if (neuron.dw) {
    const worth = neuron.worth === undefined ? "" : `×${bracketed(neuron.worth)} [${say("worth")}]`;
    const [symbols, error] = ruleName() === "mistake" ? ["ηt", bracketed(neuron.t)] : ["η(t − y)", `(${formatNumber(neuron.t)} − ${bracketed(neuron.y)})`];
    const factor = `${formatNumber(run.rule.rate)}${worth}×${error}`;
    lines.push(
      paragraph(`Δw = ${symbols}x = ${factor}×${formatVector(frame.x)} = ${formatVector(neuron.dw)}`),
      paragraph(run.rule.learnsBias ? `Δb = ${symbols} = ${factor} = ${formatNumber(neuron.db)}` : "Δb = 0"),
      paragraph(`w ← w + Δw = ${formatVector(neuron.newW)},  b ← b + Δb = ${formatNumber(neuron.newB)}`),
    );
  }
  return lines;
}

function neuronButtons(neurons, shown) {
  return (run.classes.length === 2 ? [] : neurons).map((one) => {
    const button = html("button", { "aria-pressed": one === shown }, shortClassName(one.k, 18) + (isMistake(one) ? " ✗" : ""));
    button.onclick = () => { state.neuron = one.k; redraw(); };
    return button;
  });
}

function linearArithmetic(recorded) {
  // The steps are shown in the units of training, and the result in the original units of the data.
  const own = state.frame === lastFrame() && run.saved?.weights;
  const frame = own || recorded;
  const [neuron, inputs, total] = [shownNeuron(frame), inputsOf(frame), run.totalInputs];
  const [isBinary, partial] = [run.classes.length === 2, inputs.length < total];
  byId("neurons").replaceChildren(...neuronButtons(frame.neurons, neuron));
  drawNeuron(frame, neuron);
  const equation = isBinary ? firingCondition(neuron, inputs, partial) : `${say("scoreOf", neuronName(neuron))} ${weightedSum(neuron, inputs, partial)}`;
  const lines = frame.step ? stepLines(frame, neuron) : [paragraph(equation), paragraph(state.frame ? stopReason() : say("pressPlay"))];
  const tieAhead = ruleName() === "mistake" && !run.panels[0].views[recorded.view].wrong && nextMistake() >= 0;
  if (tieAhead) lines.push(paragraph(say("tieAhead"), "tie"));
  const notes = [
    neuron.score === 0 && !run.rule.joint && !run.rule.margin && !isGradientRule() && tieRule(),
    isBinary ? own && say("firingMeans", run.saved.label, neuronName(neuron)) : say("highestWins"),
    partial && say(frame.step && frame.inputs ? "ownInputs" : "someInputs", inputs.length, total),
    ...(own ? [say("ownUnits"), own.inLogOdds && say("inLogOdds")] : [run.standardised && say("standardised"), run.rounded && say("rounded", run.rounded), run.rule.adjusted && say("adjusted")]),
  ];
  return [...lines, paragraph(notes.filter(Boolean).join(" "), "note")];
}

// Each point's way through the layers: its inputs, each hidden neuron's output, and then y beside t.
function outputsTable(outputs) {
  const line = (tag, cells, kind = "") => html("tr", { class: kind }, ...cells.map((cell) => html(tag, {}, cell)));
  const lines = outputs.map(([x, hidden, y], i) => {
    const written = hidden.map((value) => (run.activation === "step" ? value : value.toFixed(3)));
    const [output, target] = [y, run.labels[i]].map((k) => shortClassName(k, 10));
    return line("td", [...x.map(formatNumber), ...written, output, target], y === run.labels[i] ? "" : "updated");
  });
  const inputs = run.inputs.map((name) => distinctlyTruncated(name, run.inputs, 9));
  return html("div", { class: "scrolls" }, html("table", { id: "outputs" }, line("th", [...inputs, ...run.hidden, "y", "t"]), ...lines));
}

function nonlinearArithmetic(frame) {
  const lines = frame.outputs ? [outputsTable(frame.outputs)] : [];
  if (frame.layers) {
    const { first, output } = frame.layers;
    drawNetwork(frame.layers);
    if (first.length <= 4) {
      const brief = ({ w, b }) => ({ w: w.map((weight) => rounded(weight, 3)), b: rounded(b, 3) });
      const fires = (name, neuron, inputs) => paragraph(say("isOneWhen", name, `${weightedSum(brief(neuron), inputs)} ${firesAtZero() ? "≥" : ">"} 0`));
      const smooth = (name, neuron, inputs) => paragraph(`${name} = σ(${weightedSum(brief(neuron), inputs)})`);
      lines.push(...first.map((neuron, i) => (run.activation === "step" ? fires : smooth)(run.hidden[i], neuron, run.inputs)));
      if (output.length === 1) lines.push(fires("y", output[0], run.hidden));
    }
  }
  lines.push(...run.meanings.map((meaning, i) => paragraph(say("hiddenMeans", run.hidden[i], meaning))));
  if (state.frame === lastFrame()) lines.push(paragraph(stopReason()));
  const notes = run.panels.length > 1 ? [run.activation === "σ" && say("sigmaMeans"), say("layered"), run.stop.restarts && say("restartMeans")] : [say("kernel")];
  return [...lines, ...notes.filter(Boolean).map((note) => paragraph(note, "note"))];
}

export function drawArithmetic() {
  const frame = run.frames[state.frame];
  const title = frame.step ? say("stepTitle", frame.epoch, run.rows[frame.point], run.classes[run.labels[frame.point]].name) : frameName(state.frame);
  byId("working-title").textContent = state.trial ? say("yourNeuron") : title;
  byId("neurons").replaceChildren();
  byId("diagram").replaceChildren();
  byId("diagram").toggleAttribute("hidden", !state.trial && !run.rule && !frame.layers);
  const working = state.trial?.arithmetic ?? (run.rule ? linearArithmetic : nonlinearArithmetic);
  byId("arithmetic").replaceChildren(...working(frame));
}
