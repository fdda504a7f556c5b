// Editing in the picture, by mouse, touch and keyboard. Positions are in the units of the lesson's data.
import { byId, svg } from "../shared/dom.js";
import { interpolate } from "../shared/line.js";
import * as Neuron from "../shared/neuron.js";
import { legendEntry, MIN_LINE_LENGTH, PLOT, pointSize } from "../shared/plot.js";
import { redraw } from "../shared/run.js";
import { rounded, say } from "../shared/text.js";
import {
  board, gridLines, gridStep, isCrowded, isInBox, lineOf, nearestOf, onScreen, pixelsApart, pointedAt, ringAt, rowLabels, snapToGrid,
} from "./board.js";
import { changeLesson, checkpoint, differs, reviseLesson, showMessage } from "./changes.js";
import { keptName, keptResult } from "./comparison.js";
import { splitBox } from "./frames.js";
import { LIMITS, live, VALIDATORS } from "./lesson.js";
import { nextQuestion } from "./quiz.js";

const REACH = { mouse: 14, pen: 16, touch: 24 }; // how near a press must be, in pixels

// Points.

export const withPoint = (row, point) => ({ points: live.lesson.points.map((old, i) => (i === row ? point : old)) });
const movedTo = (row, position) => withPoint(row, [...position, live.lesson.points[row][2]]);

function addPoint(position) {
  if (live.lesson.points.length >= LIMITS.points) return showMessage(say("liveTooMany", LIMITS.points));
  const { points, rows } = live.lesson;
  live.selected = points.length;
  return changeLesson({ points: [...points, [...position, Number(live.tool === "1")]], rows: rows && [...rows, Math.max(0, ...rows) + 1] });
}

export function relabelPoint() {
  const [x1, x2, label] = live.lesson.points[live.selected];
  changeLesson(withPoint(live.selected, [x1, x2, 1 - label]));
}

export function deletePoint() {
  const [points, rows] = [live.lesson.points, live.lesson.rows].map((list) => list && list.filter((_, row) => row !== live.selected));
  live.selected = null;
  changeLesson({ points, rows });
}

export function selectPoint(row) {
  live.selected = row;
  redraw();
}

// The student's line, which sets the starting weights. The neuron fires on the left of the direction
// from the first handle to the second.

function lineThrough(handles) {
  const [[x1, y1], [x2, y2]] = handles;
  // `score` subtracts nearly equal decimals exactly.
  const difference = (a, b) => rounded(Neuron.score([1, -1, 0], [a, b]), 10);
  const [w1, w2] = [difference(y1, y2), difference(x2, x1)];
  return [w1, w2, rounded(-Neuron.score([w1, w2, 0], [x1, y1]), 12)].map((weight) => weight + 0); // turns −0 into 0
}

function handlesOfStart() {
  if (live.handles?.every((handle) => isInBox(handle)) && String(lineThrough(live.handles)) === String(live.lesson.start)) return live.handles;
  const { ends } = splitBox(live.lesson.start, live.lesson);
  return ends.length === 2 ? [0.75, 0.25].map((fraction) => interpolate(...ends, fraction)) : [];
}

// A drag moves the handle or the line on which it starts. Starting anywhere else, it draws a new line.
function lineDrag(from, reach) {
  const handles = handlesOfStart();
  const held = nearestOf(handles, from, reach + 8);
  if (held !== null) return (to) => handles.map((handle, i) => snapToGrid(i === held ? to : handle));
  const { ends } = splitBox(live.lesson.start, live.lesson);
  const along = ends.length === 2 ? Array.from({ length: 101 }, (_, i) => interpolate(...ends, i / 100)) : [];
  if (nearestOf(along, from, reach) === null) return (to) => [from, to].map(snapToGrid);
  const shift = (to, axis) => Math.round((to[axis] - from[axis]) / gridStep(axis)) * gridStep(axis);
  return (to) => handles.map((handle) => snapToGrid(handle).map((value, axis) => rounded(value + shift(to, axis), 14)));
}

function canBeGrasped(weights) {
  const [a, b] = splitBox(weights, live.lesson).ends.map(onScreen);
  return Boolean(b) && Math.hypot(a[0] - b[0], a[1] - b[1]) >= MIN_LINE_LENGTH * PLOT.size;
}

// Pointers.

// Starts a drag. Returns { moveTo }, a function from the pointer's position to the changes in the lesson, which may
// be null. For a finger that holds nothing it returns { onTap }, since the finger may be starting to scroll.
function dragFrom(from, pointerType) {
  const reach = REACH[pointerType] ?? REACH.mouse;
  if (live.tool === "line") {
    const handlesAt = lineDrag(from, reach);
    const moveTo = (to) => {
      const handles = handlesAt(to);
      const start = lineThrough(handles);
      if (!VALIDATORS.start(start) || !canBeGrasped(start)) return null;
      live.handles = handles;
      return { start };
    };
    return { moveTo };
  }
  const held = nearestOf(live.lesson.points, from, reach);
  const onTap = () => {
    selectPoint(held ?? (isInBox(from) ? nearestOf(live.lesson.points, snapToGrid(from), 0) : null));
    if (live.selected === null && isInBox(from)) addPoint(snapToGrid(from));
  };
  // In a crowd, any swipe starts near some point, so a finger drags only the one that it has chosen.
  if (pointerType !== "mouse" && (held === null || (isCrowded() && held !== live.selected))) return { onTap };
  onTap();
  const row = live.selected;
  return { moveTo: (to) => (row === null ? null : movedTo(row, snapToGrid(to))) };
}

function onPointerDown(event) {
  if (event.button || live.drag || live.lesson.quiz) return;
  event.preventDefault(); // otherwise a drag would select text
  board().focus({ preventScroll: true });
  board().setPointerCapture(event.pointerId);
  live.cursor = null;
  const [from, before] = [pointedAt(event), checkpoint()];
  live.drag = { pointer: event.pointerId, from, before, moved: false, ...dragFrom(from, event.pointerType) };
}

function onPointerMove(event) {
  if (live.drag?.pointer !== event.pointerId) return;
  const to = pointedAt(event);
  live.drag.moved ||= pixelsApart(live.drag.from, to) > 5; // a tap that slips a little moves nothing
  const changes = live.drag.moved && live.drag.moveTo?.(to);
  if (changes && differs(live.lesson, changes)) reviseLesson(live.drag.before, { rows: live.lesson.rows, ...changes });
}

function onPointerEnd(event) {
  if (live.drag?.pointer !== event.pointerId) return;
  const { onTap, moved } = live.drag;
  live.drag = null;
  if (event.type === "pointerup" && !moved) onTap?.();
  redraw();
}

// The keyboard. Arrows move the selected point, or else a cursor.

function onBoardKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || live.lesson.quiz || live.drag) return;
  const { points, box } = live.lesson;
  const hasSelection = live.selected !== null;
  const here = hasSelection ? points[live.selected].slice(0, 2) : live.cursor ?? snapToGrid([(box[0] + box[1]) / 2, (box[2] + box[3]) / 2]);
  const point = (position) => {
    live.cursor = position;
    selectPoint(null);
  };
  const move = (...direction) => {
    const position = snapToGrid(here.map((value, axis) => value + direction[axis] * gridStep(axis) * (event.shiftKey ? 5 : 1)));
    return hasSelection ? changeLesson(movedTo(live.selected, position.map((value, axis) => (direction[axis] ? value : here[axis])))) : point(position);
  };
  const next = (direction) => {
    if (!points.length) return;
    const current = live.selected ?? (direction > 0 ? -1 : 0); // with nothing selected, start at either end
    selectPoint((current + direction + points.length) % points.length);
  };
  const enter = () => {
    const there = nearestOf(points, here, 0);
    if (hasSelection) point(here);
    else if (there === null) addPoint(here);
    else selectPoint(there);
  };
  const action = {
    arrowleft: () => move(-1, 0), arrowright: () => move(1, 0), arrowup: () => move(0, 1), arrowdown: () => move(0, -1),
    enter, " ": enter, escape: () => point(here), n: () => next(1), p: () => next(-1),
    c: () => hasSelection && relabelPoint(), delete: () => hasSelection && deletePoint(), backspace: () => hasSelection && deletePoint(),
  }[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  event.stopPropagation(); // elsewhere, arrows go from step to step
  action();
}

// What the live page draws over the replay's picture.

export function drawEditor() {
  const { points, start, kept, quiz } = live.lesson;
  const witnessRows = quiz ? [] : live.proof.witness?.flat() ?? [];
  const parts = [...witnessRows.map((row) => ringAt(points[row], "proving", pointSize() + 6)), ...rowLabels(isCrowded() ? witnessRows : points.keys())];
  if (kept && !quiz) parts.push(...lineOf(keptResult().weights, "kept-line"));
  if (quiz) parts.push(...(nextQuestion() ? [ringAt(points[nextQuestion().row], "ring", pointSize() + 8)] : []));
  else if (live.tool === "line") parts.push(...lineOf(start, "own-line"), ...handlesOfStart().map((position) => ringAt(position, "own-handle", 13)));
  else if (live.selected !== null) parts.push(ringAt(points[live.selected], "selected", pointSize() + 11));
  else if (live.cursor) parts.push(svg("path", { class: "cursor", d: `M${onScreen(live.cursor)}m-14,0h28m-14,-14v28` }));
  board().querySelector(".line, .point")?.before(gridLines());
  if (!points.length) parts.push(gridLines());
  board().append(...parts);
  const ringEntry = (kind, text) => legendEntry(svg("circle", { class: kind, cx: 15, cy: 12, r: 9 }), text);
  if (witnessRows.length) byId("legend").append(ringEntry("proving", say("liveProving")));
  if (quiz && nextQuestion()) byId("legend").append(ringEntry("ring", say("liveAsked")));
  if (kept && !quiz) addToLegend("kept-line", keptName());
  if (live.tool === "line" && !quiz) addToLegend("own-line", say("liveMyLine"));
}

function addToLegend(kind, name) {
  const text = board().querySelector(`.${kind}`) ? name : say("liveNotDrawn", name);
  byId("legend").append(legendEntry(svg("path", { class: kind, d: "M0,12H30" }), text));
}

export function listenToBoard() {
  Object.assign(board(), { onpointerdown: onPointerDown, onpointermove: onPointerMove, onkeydown: onBoardKey });
  for (const name of ["pointerup", "pointercancel", "lostpointercapture"]) board().addEventListener(name, onPointerEnd);
  // A finger scrolls the page, unless it holds something.
  board().addEventListener("touchmove", (event) => live.drag?.moveTo && event.cancelable && event.preventDefault(), { passive: false });
}
