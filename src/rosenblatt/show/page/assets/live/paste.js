// Reads and writes the small tables that people paste.
import { parseNumber, say, truncated } from "../shared/text.js";
import { boxAround, isValue, LIMITS } from "./lesson.js";

function cellsOf(text, delimiter) {
  const cell = new RegExp(`(?:^|${delimiter})(?:"((?:[^"]|"")*)"|((?:(?!${delimiter}).)*))`, "g");
  const cells = [...text.matchAll(cell)].map(([, quoted, bare]) => (quoted?.replaceAll('""', '"') ?? bare).trim());
  return cells.slice(0, cells.findLastIndex(Boolean) + 1);
}

// The two classes' names in sorted order, as in Python. One name is enough if it belongs to a known pair.
function classesAmong(labels, known) {
  const names = [...new Set(labels)];
  const pair = [known, ["0", "1"], ["-1", "1"]].find((both) => names.every((name) => both.includes(name)));
  if (pair || names.length !== 2) return pair;
  return names.every((name) => Number.isFinite(Number(name))) ? names.sort((a, b) => a - b) : names.sort();
}

// Returns the fields of a lesson that a table gives, or { problem }. The columns are x1, x2 and the class.
export function readTable(text, lesson) {
  const delimiter = ["\t", ";", "[,，、]"].find((candidate) => new RegExp(candidate).test(text)) ?? "\\s+";
  const rows = text.split(/\r\n|\r|\n/)
    .map((lineText, i) => ({ place: i + 1, cells: cellsOf(delimiter === "\\s+" ? lineText.trim() : lineText, delimiter) }))
    .filter(({ cells }) => cells.length);
  const uneven = rows.find(({ cells }) => cells.length !== 3);
  if (uneven) return { problem: say("liveThreeCells", uneven.place, uneven.cells.length) };
  const isHeading = (cell) => Number.isNaN(parseNumber(cell.replace(/[,，]/g, "")));
  const header = rows[0]?.cells.slice(0, 2).every(isHeading) ? rows.shift().cells : ["x1", "x2"];
  if (!rows.length) return { problem: say("liveNoRows") };
  if (rows.length > LIMITS.points) return { problem: say("liveTooMany", LIMITS.points) };
  for (const { place, cells } of rows) {
    const invalid = cells.slice(0, 2).find((cell) => !isValue(parseNumber(cell)));
    if (invalid !== undefined) return { problem: say("liveOddCell", place, truncated(invalid, 30), LIMITS.value) };
  }
  const nameOf = (cell) => (lesson.classes.includes(cell) || Number.isNaN(parseNumber(cell)) ? cell : String(parseNumber(cell)));
  const labels = rows.map(({ cells }) => nameOf(cells[2]));
  const classes = classesAmong(labels, lesson.classes);
  if (!classes) return { problem: say("liveTwoClasses", new Set(labels).size, truncated([...new Set(labels)].join(", "), 60)) };
  const points = rows.map(({ cells }, i) => [parseNumber(cells[0]), parseNumber(cells[1]), classes.indexOf(labels[i])]);
  const brief = (names) => names.slice(0, 2).map((name) => truncated(name, LIMITS.name));
  return { inputs: brief(header), classes: brief(classes), points, rows: null, box: boxAround(points) };
}

export function writeTable({ inputs, classes, points }) {
  return [[...inputs, say("liveClass")], ...points.map(([x1, x2, k]) => [x1, x2, classes[k]])].map((cells) => cells.join("\t")).join("\n");
}
