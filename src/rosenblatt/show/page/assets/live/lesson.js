// The lesson: everything that the student has set, and its encoding in the URL.
// A lesson is never changed in place, so the earlier ones serve for undoing.
import { byId } from "../shared/dom.js";
import * as Neuron from "../shared/neuron.js";
import { rounded } from "../shared/text.js";

export const PAGE = JSON.parse(byId("run").textContent);
export const LIMITS = PAGE.limits;
export const live = {
  lesson: null,
  earlier: [], // the undo stack
  result: null, // the result of Neuron.learn
  proof: null, // the result of separability
  tool: "1", // the class that a click adds, or "line"
  selected: null, // the row of the selected point
  cursor: null, // the position at which the keyboard adds a point
  handles: null, // two points on the student's line
  marks: "", // a letter for each answered step of the quiz: r for right, c for corrected, s for shown
  missed: false, // whether the present step of the quiz has had a wrong answer
  drag: null, // { pointer, from, before, moved, moveTo or onTap } while a pointer is down
  isTableStale: true, // whether the table of steps must be built again
};

export const inputsIn = (lesson) => lesson.points.map((point) => point.slice(0, 2));
export const labelsIn = (lesson) => lesson.points.map((point) => point[2]);
// The number that the page shows for each point. Points from a file keep the numbers of their lines.
export const pointNumbers = (lesson) => lesson.rows ?? lesson.points.map((_, row) => row + 1);
export const learnLesson = (lesson) => Neuron.learn(inputsIn(lesson), labelsIn(lesson), lesson);
export const tieFires = (lesson) => lesson.firesAtZero && lesson.rule !== "mistake";
export const wrongRows = (lesson, weights) =>
  lesson.points.flatMap((point, row) => (Neuron.predict(weights, point, tieFires(lesson)) === point[2] ? [] : [row]));

// The plot's limits as [left, right, bottom, top], with padding in which to add more points.
export function boxAround(points) {
  if (!points.length) return [-5, 5, -5, 5];
  return [0, 1].flatMap((axis) => {
    const values = points.map((point) => point[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const fallback = Math.abs(high) / 2 || 1; // for points that all have the same value
    const padding = (high - low) * (points.length <= 8 ? 0.5 : 0.15) || fallback;
    const safePadding = Math.max(padding, 1e-9 * Math.abs(high), 1e-100); // otherwise the edges could round to one number
    return [low - safePadding, high + safePadding].map((edge) => rounded(edge, 12));
  });
}

export const openingLesson = () => ({ box: boxAround(PAGE.lesson.points), quiz: false, kept: null, ...PAGE.lesson });

export const isValue = (value) => typeof value === "number" && Math.abs(value) <= LIMITS.value;
const isName = (name) => typeof name === "string" && [...name].length <= LIMITS.name;
const isListOf = (list, length, test) => Array.isArray(list) && list.length === length && list.every(test);
export const isBox = (box) =>
  isListOf(box, 4, (edge) => typeof edge === "number" && Math.abs(edge) <= 10 * LIMITS.value) &&
  [0, 2].every((i) => box[i + 1] - box[i] >= Math.max(1e-100, 1e-10 * Math.abs(box[i])));
// A validator for each field of a lesson.
export const VALIDATORS = {
  title: isName,
  inputs: (names) => isListOf(names, 2, isName),
  classes: (names) => isListOf(names, 2, isName),
  points: (points) =>
    Array.isArray(points) && points.length <= LIMITS.points && points.every((point) => isListOf(point, 3, isValue) && [0, 1].includes(point[2])),
  rows: (rows) => rows === null || (Array.isArray(rows) && rows.every(Number.isSafeInteger)),
  box: isBox,
  rule: (rule) => Object.keys(Neuron.RULES).includes(rule),
  rate: (rate) => isValue(rate) && rate > 0,
  start: (weights) => isListOf(weights, 3, isValue),
  order: (order) => ["cycle", "shuffle", "sample"].includes(order),
  seed: (seed) => Number.isSafeInteger(seed) && seed >= 0,
  firesAtZero: (fires) => typeof fires === "boolean",
  maxSteps: (steps) => Number.isInteger(steps) && steps >= 1 && steps <= LIMITS.steps,
  quiz: (quiz) => typeof quiz === "boolean",
  kept: (kept) => kept === null || (kept?.kept === null && isLesson(kept)),
};
export const isLesson = (lesson) =>
  Object.entries(VALIDATORS).every(([name, allows]) => allows(lesson?.[name])) && pointNumbers(lesson).length === lesson.points.length;

// FNV-1a. Without it, a changed letter could pass as another lesson.
const checksum = (text) => ([...text].reduce((sum, letter) => Math.imul(sum ^ letter.charCodeAt(0), 16777619), 2166136261) >>> 0).toString(36);

// JSON in base64url, which mail and chat programs leave alone, then its checksum.
export function encodeLesson(lesson) {
  const bytes = Array.from(new TextEncoder().encode(JSON.stringify(lesson)), (byte) => String.fromCharCode(byte));
  const text = btoa(bytes.join("")).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return `${text}.${checksum(text)}`;
}

// Returns null if the text is damaged.
export function decodeLesson(encoded) {
  const [text, sum] = encoded.split(".");
  if (sum !== checksum(text)) return null;
  try {
    const bytes = Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (letter) => letter.charCodeAt(0));
    // Links made by version 0.2.0 have no `rows`, in the lesson or in its kept run.
    const lesson = JSON.parse(new TextDecoder().decode(bytes), (_, value) => (value?.points ? { rows: null, ...value } : value));
    return isLesson(lesson) ? lesson : null;
  } catch {
    return null;
  }
}
