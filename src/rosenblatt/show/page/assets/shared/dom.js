// Small helpers. Text only ever enters the page as text nodes, so a name can never become markup.
const WORDS = JSON.parse(document.getElementById("words").textContent);
const state = { frame: 0, language: "en", neuron: null, timer: null, trial: null };
const byId = (id) => document.getElementById(id);
const inputsOf = (frame) => frame.inputs ?? run.inputs;

// What is drawn. After `setRun`, call `buildTable` and `buildFacts` once, and then for each frame
// `drawPicture`, `drawWorking`, `drawCurve` and `markCurrentLine`.
let run, lastFrame;
function setRun(data) {
  run = data;
  lastFrame = run.frames.length - 1;
  state.frame = Math.min(state.frame, lastFrame);
}

// A phrase of the catalogue. Python sends one as [key, ...values], and a plain string is left as it is.
const say = (key, ...values) => WORDS[key][state.language].replace(/\{(\d)\}/g, (_, place) => inWords(values[place]));
const inWords = (text) => (Array.isArray(text) ? say(...text) : text.toLocaleString("en"));

const ruleName = () => run.rule?.name ?? "step";
const isSmooth = () => ["adaline", "sigmoid"].includes(ruleName()); // y is not a class, and every row updates
const firesAtZero = () => (run.rule ?? run).tie === "fires";

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS(byId("curve").namespaceURI, tag), attributes, children);

const number = (value) => String(value).replaceAll("-", "−");
const bracketed = (value) => (value < 0 ? `(${number(value)})` : number(value));
const vector = (values) => `(${values.map(number).join(", ")}${run.inputs.length < run.totalInputs ? ", …" : ""})`;
const tickText = (value) => number(Math.abs(value) >= 1e4 && Math.abs(value) < 1e10 ? value.toLocaleString("en", { maximumSignificantDigits: 15 }) : value);
const isWide = (name) => /[^ -\xff]/.test(name);
const rounded = (value, digits) => Number(value.toPrecision(digits));

// A number, or NaN. It takes full-width digits, any dash as a minus, and a decimal comma.
// "1,500" could be either of two numbers, so it is neither.
function typedNumber(typed) {
  const text = typed.trim()
    .replace(/[！-～]/g, (letter) => letter.normalize("NFKC"))
    .replace(/[−‐‑–—ー]/g, "-")
    .replace("。", ".");
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text)) return NaN;
  const plain = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(text) ? text.replaceAll(",", "") : text.replace(",", ".");
  return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(plain) ? Number(plain) + 0 : NaN;
}

// The middle goes, because names such as "town = A" and "town = B" differ at the end.
function clipped(text, most) {
  const [letters, half] = [[...text], Math.floor(most / 2)];
  return letters.length > most ? [...letters.slice(0, most - half - 1), "…", ...letters.slice(-half)].join("") : text;
}

function roundNumbers(low, high) {
  const rough = (high - low) / 6;
  const power = 10 ** Math.floor(Math.log10(rough));
  const gap = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / gap);
  return Array.from({ length: Math.floor(high / gap) - first + 1 }, (_, place) => rounded((first + place) * gap, 15));
}

function frameName(place) {
  const frame = run.frames[place];
  if (place === lastFrame) return say("result");
  return frame.step ? say("position", frame.step, run.steps) : inWords(frame.caption ?? ["start"]);
}
