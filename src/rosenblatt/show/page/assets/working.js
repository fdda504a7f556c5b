// The neuron as a diagram, and this step's arithmetic. Every number comes from Python's record.
const neuronName = (neuron) => run.classes[run.classes.length === 2 ? 1 : neuron.k].name;

function shownNeuron(frame) {
  const find = (test) => frame.neurons.find(test);
  return find((n) => n.k === state.neuron) ?? find((n) => n.t !== n.y) ?? find((n) => n.t) ?? frame.neurons[0];
}

function edge([x1, y1], [x2, y2], weight, largest) {
  const style = `stroke-width:${1 + (4 * Math.abs(weight)) / (largest || 1)}`;
  return svg("line", { class: weight < 0 ? "edge negative" : "edge", x1, y1, x2, y2, style });
}

function drawNeuron(frame, neuron) {
  const inputs = [...inputsOf(frame).map((name, j) => [name, frame.x?.[j], neuron.w[j]]), [say("bias"), 1, neuron.b]];
  const gap = inputs.length > 4 ? 36 : 52;
  const middle = (gap * inputs.length) / 2;
  const largest = Math.max(...inputs.map((input) => Math.abs(input[2])));
  const room = (name) => (isWide(name) ? 14 : 26) - (byId("diagram").clientWidth < 450 ? 6 : 0);
  const left = Math.min(100, ...inputs.map(([name]) => 128 - (isWide(name) ? 17 : 10) * Math.min(name.length, room(name))));
  const parts = inputs.flatMap(([name, value, weight], j) => {
    const y = gap * (j + 0.5);
    const node = frame.step
      ? [svg("rect", { class: "node", x: 138, y: y - 14, width: 78, height: 28, rx: 14 }), svg("text", { x: 177, y: y + 5 }, number(rounded(value, 4)))]
      : [svg("circle", { class: "node", cx: 146, cy: y, r: 8 })];
    return [
      edge([frame.step ? 216 : 146, y], [326, y], weight, largest),
      edge([326, y], [400, middle], weight, largest),
      svg("text", { class: "end", x: 132, y: y + 5 }, svg("title", {}, name), clipped(name, room(name))),
      ...node,
      svg("text", { class: "weight", x: frame.step ? 272 : 240, y: y - 8 }, "× " + number(weight)),
    ];
  });
  parts.push(
    svg("path", { class: "arrow", d: `M400,${middle}H560` }),
    svg("rect", { class: "node", x: 366, y: middle - 30, width: 96, height: 60, rx: 30 }),
    svg("text", { x: 414, y: middle + (frame.step ? -6 : 5) }, "Σ"),
    svg("text", { x: 414, y: middle + 16 }, frame.step ? number(neuron.score) : ""),
    svg("rect", { class: "node", x: 480, y: middle - 20, width: 44, height: 40, rx: 5 }),
    run.rule.joint ? svg("text", { x: 502, y: middle + 5 }, "max") : svg("path", { class: "arrow", d: `M487,${middle + 10}h15v-20h15` }),
    svg("circle", { class: neuron.y ? "node fired" : "node", cx: 570, cy: middle, r: 28 }),
    svg("text", { x: 570, y: middle + 5 }, frame.step ? `y = ${neuron.y}` : "y"),
  );
  filled(byId("diagram"), { viewBox: `${left} -8 ${602 - left} ${2 * middle + 8}` }, parts);
}

// Along the edge and clear of it, on the outer side.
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
      if (labelled) labels.push(edgeLabel(from, to, number(rounded(weight, 3)), from[1] > height / 2));
    }));
  });
  const nodes = sizes.flatMap((size, layer) => Array.from({ length: size }, (_, i) => {
    const [x, y] = at(layer, i);
    const name = layer ? svg("text", { x, y: y + 5 }, layer === 1 ? `h${i + 1}` : "y") : svg("text", { class: "end", x: x - 14, y: y + 5 }, clipped(run.inputs[i], 9));
    return [svg("circle", { class: "node", cx: x, cy: y, r: layer ? 18 : 8 }), name];
  }).flat());
  filled(byId("diagram"), { viewBox: `${left} ${trim} ${462 - left} ${height - 2 * trim}` }, [...edges, ...labels, ...nodes]);
}

function weightedSum({ w, b }, names, partial) {
  const terms = w.map((weight, j) => [weight, `·${names[j]}${partial && j === w.length - 1 ? " + …" : ""}`]);
  const text = [...terms, [b, ""]].map(([value, name]) => ` ${value < 0 ? "−" : "+"} ${Math.abs(value)}${name}`).join("");
  return (text.startsWith(" −") ? "−" : "") + text.slice(3);
}
const line = (text, kind = "") => html("p", { class: kind }, text);

function comparison(value, bar) {
  const relation = value > bar ? ">" : value < bar ? "<" : "=";
  return `${number(value)} ${relation} ${number(bar)}${bar ? ` [${say("marginName")}]` : ""}`;
}

// How a neuron that answers alone comes by its y.
function thresholdLines(neuron) {
  const bar = neuron.t ? run.rule.margin : -run.rule.margin || 0;
  const onlyMargin = run.rule.margin > 0 && neuron.score > 0 === Boolean(neuron.t);
  return [
    line(`${comparison(neuron.score, bar)}  →  y = ${neuron.y},  t = ${neuron.t}`),
    neuron.y === neuron.t ? line(say("isRight"), "right") : line(say(onlyMargin ? "inMargin" : "isWrong"), "mistake"),
  ];
}

// Under the joint rule, y follows from the lead of the row's own class over its best rival.
function jointLines(frame, neuron) {
  const [own, rival] = [frame.neurons.find((n) => n.t), frame.neurons.find((n) => n.k === frame.rival)];
  const names = [neuronName(own), neuronName(rival)];
  return [
    line(`${say("leadOf", ...names)} ${number(own.score)} − ${bracketed(rival.score)} = ${comparison(frame.lead, run.rule.margin)}`),
    own.y ? line(say("ownWins", names[0]), "right") : line(say(frame.lead > 0 ? "narrowLead" : "rivalWins", ...names), "mistake"),
    line(`${neuronName(neuron)}:  y = ${neuron.y},  t = ${neuron.t}`),
  ];
}

function stepLines(frame, neuron) {
  const products = neuron.w.map((weight, j) => `${bracketed(weight)}×${bracketed(frame.x[j])}`);
  if (neuron.rest !== undefined) products.push(`${bracketed(neuron.rest)} [${say("others")}]`);
  const lines = [
    line(`${say("score")} = w·x + b = ${products.join(" + ")} + ${bracketed(neuron.b)} = ${number(neuron.score)}`),
    ...(run.rule.joint ? jointLines(frame, neuron) : thresholdLines(neuron)),
  ];
  if (neuron.dw) {
    const worth = neuron.worth === undefined ? "" : `×${bracketed(neuron.worth)} [${say("worth")}]`;
    const factor = `${run.rule.rate}${worth}×(${neuron.t} − ${neuron.y})`;
    lines.push(
      line(`Δw = η(t − y)x = ${factor}×${vector(frame.x)} = ${vector(neuron.dw)}`),
      line(run.rule.learnsBias ? `Δb = η(t − y) = ${factor} = ${number(neuron.db)}` : "Δb = 0"),
      line(`w ← w + Δw = ${vector(neuron.newW)},  b ← b + Δb = ${number(neuron.newB)}`),
    );
  }
  return lines;
}

function linearWorking(frame) {
  const neuron = shownNeuron(frame);
  const [lone, partial] = [run.classes.length === 2, run.inputs.length < run.totalInputs];
  byId("neurons").replaceChildren(...(lone ? [] : frame.neurons).map((one) => {
    const button = html("button", { "aria-pressed": one === neuron }, clipped(neuronName(one), 18) + (one.t !== one.y ? " ✗" : ""));
    button.onclick = () => { state.neuron = one.k; draw(); };
    return button;
  }));
  drawNeuron(frame, neuron);
  const sum = weightedSum(neuron, run.inputs, partial);
  const equation = lone ? `${say("firesWhen")} ${sum} ${run.rule.tie === "fires" ? "≥" : ">"} 0` : `${say("scoreOf", neuronName(neuron))} ${sum}`;
  const lines = frame.step ? stepLines(frame, neuron) : [line(equation), line(state.frame ? whyStopped() : say("pressPlay"))];
  const notes = [
    !lone && say("highestWins"), partial && say(frame.inputs ? "ownInputs" : "someInputs", run.inputs.length, run.totalInputs),
    run.standardised && say("standardised"), run.rounded && say("rounded"), run.rule.adjusted && say("adjusted"),
  ];
  return [...lines, line(notes.filter(Boolean).join(" "), "note")];
}

function nonlinearWorking(frame) {
  const lines = [line(say(run.panels.length > 1 ? "layered" : "kernel"), "note")];
  if (frame.layers) {
    const { first, output } = frame.layers;
    drawNetwork(frame.layers);
    const hidden = first.map((_, i) => `h${i + 1}`);
    if (first.length <= 4) {
      const brief = ({ w, b }) => ({ w: w.map((weight) => rounded(weight, 3)), b: rounded(b, 3) });
      lines.push(...first.map((neuron, i) => line(`${hidden[i]} = ${run.activation}(${weightedSum(brief(neuron), run.inputs)})`)));
      if (output.length === 1) lines.push(line(`y = step(${weightedSum(brief(output[0]), hidden)})`));
    }
  }
  return state.frame === lastFrame ? [...lines, line(whyStopped())] : lines;
}

function drawWorking() {
  const frame = run.frames[state.frame];
  const title = frame.step ? say("stepTitle", frame.epoch, run.rows[frame.point], run.classes[run.labels[frame.point]].name) : frameName(state.frame);
  byId("working-title").textContent = title;
  byId("diagram").replaceChildren();
  byId("diagram").toggleAttribute("hidden", !run.rule && !frame.layers);
  byId("arithmetic").replaceChildren(...(run.rule ? linearWorking(frame) : nonlinearWorking(frame)));
}
