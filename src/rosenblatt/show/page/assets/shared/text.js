// Text for the reader: translated phrases, and the formatting and parsing of numbers.
import { byId, updateElement } from "./dom.js";
import { lastFrame, run, state } from "./run.js";

const WORDS = JSON.parse(byId("words").textContent);

// The catalogue's phrase for a key, in the page's language, with the values filled in.
// A run whose `unit` is "point" gets the wording for points, where there is one.
export function say(key, ...values) {
  const phrase = WORDS[`${key}_${run.unit}`] ?? WORDS[key];
  return phrase[state.language].replace(/\{(\d)\}/g, (_, index) => localise(values[index]));
}
// Python sends a phrase as [key, ...values]. A string is left as it is, and a number gets thousands separators.
export const localise = (text) => (Array.isArray(text) ? say(...text) : text.toLocaleString("en"));

// Switches the language, and translates the fixed text of the page.
export function translate(language) {
  state.language = document.documentElement.lang = language;
  byId("language").textContent = say("other");
  for (const element of document.querySelectorAll("[data-word]")) element.textContent = say(element.dataset.word);
  for (const element of document.querySelectorAll("[data-hint]")) {
    updateElement(element, { title: say(element.dataset.hint), "aria-label": say(element.dataset.hint) });
  }
}

export const otherLanguage = () => (state.language === "en" ? "ja" : "en");

export const formatNumber = (value) => String(value).replaceAll("-", "−");
export const bracketed = (value) => (value < 0 ? `(${formatNumber(value)})` : formatNumber(value));
export const formatVector = (values) => `(${values.map(formatNumber).join(", ")}${run.inputs.length < run.totalInputs ? ", …" : ""})`;
export function formatTick(value) {
  const needsSeparators = Math.abs(value) >= 1e4 && Math.abs(value) < 1e10;
  return formatNumber(needsSeparators ? value.toLocaleString("en", { maximumSignificantDigits: 15 }) : value);
}
export const isWide = (name) => /[^ -\xff]/.test(name); // any character beyond Latin-1 is taken as full-width
export const rounded = (value, digits) => Number(value.toPrecision(digits));

// A number of a run that is not exact, as `--steps` prints it. This is Python's `rounded_as_on_paper`.
export const FLOAT_DIGITS = 6;
export const roundedAsOnPaper = (value) => rounded(value * (1 + 1e-14), Math.max(FLOAT_DIGITS, Math.min(12, Math.floor(Math.log10(Math.abs(value))) + 1)));

// Parses a number, or returns NaN. It accepts full-width digits, any dash as a minus, and a decimal comma.
// "1,500" is ambiguous, so it is refused.
export function parseNumber(typed) {
  const text = typed.trim()
    .replace(/[！-～]/g, (letter) => letter.normalize("NFKC"))
    .replace(/[−‐‑–—ー]/g, "-")
    .replace("。", ".");
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text)) return NaN;
  const plain = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(text) ? text.replaceAll(",", "") : text.replace(",", ".");
  return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(plain) ? Number(plain) + 0 : NaN; // adding 0 turns −0 into 0
}

// Shortens a text in the middle, because names such as "town = A" and "town = B" differ at the end.
export function truncated(text, limit) {
  const [letters, half] = [[...text], Math.floor(limit / 2)];
  return letters.length > limit ? [...letters.slice(0, limit - half - 1), "…", ...letters.slice(-half)].join("") : text;
}

// Shortens one of some names. If it would then look like another, it keeps the part where the two differ.
export function distinctlyTruncated(name, names, limit) {
  const twin = names.find((other) => other !== name && truncated(other, limit) === truncated(name, limit));
  if (twin === undefined) return truncated(name, limit);
  const [letters, others] = [[...name], [...twin]];
  const start = Math.max(0, letters.findIndex((letter, index) => letter !== others[index]) - 2);
  const end = start + limit - 2;
  return (start ? "…" : "") + letters.slice(start, end).join("") + (end < letters.length ? "…" : "");
}
export const shortClassName = (k, limit) => distinctlyTruncated(run.classes[k].name, run.classes.map(({ name }) => name), limit);

export function frameName(index) {
  const frame = run.frames[index];
  if (index === lastFrame()) return say("result");
  return frame.step ? say("position", frame.step, run.steps) : localise(frame.caption ?? ["start"]);
}
