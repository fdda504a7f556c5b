// Editing in the picture, by mouse, touch and keyboard. Places are in the lesson's own units.
const REACH = { mouse: 14, pen: 16, touch: 24 }; // how near a press must be, in pixels
const board = () => byId("panels").firstElementChild;

function onScreen([x, y]) {
  const [left, right, bottom, top] = live.lesson.box;
  return [screenX((x - left) / (right - left)), screenY((y - bottom) / (top - bottom))];
}

function pointedAt(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(board().getScreenCTM().inverse());
  const [left, right, bottom, top] = live.lesson.box;
  const [across, up] = [(x - screenX(0)) / (screenX(1) - screenX(0)), (y - screenY(0)) / (screenY(1) - screenY(0))];
  return [left + across * (right - left), bottom + up * (top - bottom)];
}

// Points land on round numbers, so that the arithmetic can be done on paper.
function gridStep(axis) {
  const rough = (live.lesson.box[2 * axis + 1] - live.lesson.box[2 * axis]) / 19;
  const power = 10 ** Math.floor(Math.log10(rough));
  return rough >= 5 * power ? 5 * power : power;
}
function onGrid(place) {
  return [0, 1].map((axis) => {
    const [step, low, high] = [gridStep(axis), Math.max(live.lesson.box[2 * axis], -LIMITS.value), Math.min(live.lesson.box[2 * axis + 1], LIMITS.value)];
    const nearest = Math.min(Math.max(Math.round(place[axis] / step), Math.ceil(low / step)), Math.floor(high / step));
    return rounded(nearest * step, 14) + 0;
  });
}
const isInBox = ([x, y], [left, right, bottom, top] = live.lesson.box) => x >= left && x <= right && y >= bottom && y <= top;
const pixelsApart = (a, b) => Math.hypot(...onScreen(a).map((value, axis) => value - onScreen(b)[axis])) * board().getScreenCTM().a;

// Of places within reach, the nearest; of equals, the last, which is drawn on top. Null if there is none.
function nearestOf(places, place, reach) {
  const [[x, y], scale] = [onScreen(place), board().getScreenCTM().a];
  const gaps = places.map(onScreen).map(([u, v]) => Math.hypot(u - x, v - y) * scale);
  return Math.min(...gaps) <= reach ? gaps.lastIndexOf(Math.min(...gaps)) : null;
}

// Points.

const withPoint = (row, point) => ({ points: live.lesson.points.map((old, i) => (i === row ? point : old)) });
const movedTo = (row, place) => withPoint(row, [...place, live.lesson.points[row][2]]);

function addPoint(place) {
  if (live.lesson.points.length >= LIMITS.points) return tell(say("liveTooMany", LIMITS.points));
  live.selected = live.lesson.points.length;
  return change({ points: [...live.lesson.points, [...place, Number(live.tool === "1")]] });
}

function relabelPoint() {
  const [x1, x2, label] = live.lesson.points[live.selected];
  change(withPoint(live.selected, [x1, x2, 1 - label]));
}

function deletePoint() {
  const points = live.lesson.points.filter((_, row) => row !== live.selected);
  live.selected = null;
  change({ points });
}

function selectPoint(row) {
  live.selected = row;
  refresh();
}

// The student's line, which is the start of learning. It fires to the left of the way from one handle to the other.

function lineThrough(handles) {
  const [[x1, y1], [x2, y2]] = handles;
  const [w1, w2] = [Neuron.score([1, -1, 0], [y1, y2]), Neuron.score([1, -1, 0], [x2, x1])].map((weight) => rounded(weight, 10));
  return [w1, w2, rounded(-Neuron.score([w1, w2, 0], [x1, y1]), 12)].map((weight) => weight + 0);
}

function handlesOfStart() {
  if (live.handles?.every((handle) => isInBox(handle)) && String(lineThrough(live.handles)) === String(live.lesson.start)) return live.handles;
  const { ends } = splitBox(live.lesson.start, live.lesson);
  return ends.length === 2 ? [0.25, 0.75].map((share) => ends[0].map((value, axis) => value + share * (ends[1][axis] - value))) : [];
}

// A drag takes a handle or the whole line, and anywhere else draws a new line.
function lineDrag(from, reach) {
  const handles = handlesOfStart();
  const held = nearestOf(handles, from, reach + 8);
  if (held !== null) return (to) => handles.map((handle, i) => onGrid(i === held ? to : handle));
  const { ends } = splitBox(live.lesson.start, live.lesson);
  const along = ends.length === 2 ? Array.from({ length: 101 }, (_, i) => ends[0].map((value, axis) => value + (i / 100) * (ends[1][axis] - value))) : [];
  if (nearestOf(along, from, reach) === null) return (to) => [from, to].map(onGrid);
  return (to) => handles.map((handle) => onGrid(onGrid(handle).map((value, axis) => value + to[axis] - from[axis])));
}

// Pointers.

let drag = null; // { pointer, from, moveTo, moved, before }

// What a drag from here does: a function from the pointer's place to changes in the lesson.
function dragFrom(from, reach) {
  if (live.tool === "line") {
    const handlesAt = lineDrag(from, reach);
    return (to) => {
      const handles = handlesAt(to);
      if (String(handles[0]) === String(handles[1]) || !ALLOWED.start(lineThrough(handles))) return {};
      live.handles = handles;
      return { start: lineThrough(handles) };
    };
  }
  const held = nearestOf(live.lesson.points, from, reach);
  selectPoint(held ?? (isInBox(from) ? nearestOf(live.lesson.points, onGrid(from), 0) : null));
  if (live.selected === null && isInBox(from)) addPoint(onGrid(from));
  const row = live.selected;
  return row === null ? () => ({}) : (to) => movedTo(row, onGrid(to));
}

function onPointerDown(event) {
  if (event.button || drag || live.lesson.quiz) return;
  event.preventDefault(); // or a drag would select text
  board().focus({ preventScroll: true });
  board().setPointerCapture(event.pointerId);
  live.cursor = null;
  const [from, before] = [pointedAt(event), live.lesson];
  drag = { pointer: event.pointerId, from, before, moved: false, moveTo: dragFrom(from, REACH[event.pointerType] ?? REACH.mouse) };
}

function onPointerMove(event) {
  if (drag?.pointer !== event.pointerId) return;
  const to = pointedAt(event);
  drag.moved ||= pixelsApart(drag.from, to) > 5; // a tap that slips a little moves nothing
  if (drag.moved) change(drag.moveTo(to), { undoable: live.lesson === drag.before });
}

function onPointerEnd(event) {
  if (drag?.pointer !== event.pointerId) return;
  drag = null;
  refresh();
}

// The keyboard. Arrows move the chosen point, or else a cursor.

function onBoardKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || live.lesson.quiz || drag) return;
  const { points, box } = live.lesson;
  const chosen = live.selected !== null;
  const here = chosen ? points[live.selected].slice(0, 2) : live.cursor ?? onGrid([(box[0] + box[1]) / 2, (box[2] + box[3]) / 2]);
  const point = (place) => {
    live.cursor = place;
    selectPoint(null);
  };
  const move = (...way) => {
    const place = onGrid(here.map((value, axis) => value + way[axis] * gridStep(axis) * (event.shiftKey ? 5 : 1)));
    return chosen ? change(movedTo(live.selected, place.map((value, axis) => (way[axis] ? value : here[axis])))) : point(place);
  };
  const next = (way) => points.length && selectPoint(((live.selected ?? (way > 0 ? -1 : 0)) + way + points.length) % points.length);
  const enter = () => {
    const there = nearestOf(points, here, 0);
    if (chosen) point(here);
    else if (there === null) addPoint(here);
    else selectPoint(there);
  };
  const action = {
    arrowleft: () => move(-1, 0), arrowright: () => move(1, 0), arrowup: () => move(0, 1), arrowdown: () => move(0, -1),
    enter, " ": enter, escape: () => point(here), n: () => next(1), p: () => next(-1),
    c: () => chosen && relabelPoint(), delete: () => chosen && deletePoint(), backspace: () => chosen && deletePoint(),
  }[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  event.stopPropagation(); // elsewhere, arrows go from step to step
  action();
}

// What the live page draws over the replay's picture.

const ringAt = (place, kind, r) => svg("circle", { class: kind, cx: onScreen(place)[0], cy: onScreen(place)[1], r });
function lineOf(weights, kind) {
  const { ends } = splitBox(weights, live.lesson);
  return ends.length === 2 ? [svg("path", { class: kind, d: "M" + ends.map(onScreen).join("L") })] : [];
}

function gridLines() {
  const [left, right, bottom, top] = live.lesson.box;
  const across = roundNumbers(left, right).map((x) => [[x, bottom], [x, top]]);
  const up = roundNumbers(bottom, top).map((y) => [[left, y], [right, y]]);
  return svg("path", { class: "grid", d: [...across, ...up].map((ends) => "M" + ends.map(onScreen).join("L")).join("") });
}

// Row numbers beside the points. Points in one place share a label, so that none is hidden.
function rowLabels(rows) {
  const byPlace = new Map();
  for (const row of rows) {
    const place = String(onScreen(live.lesson.points[row]));
    byPlace.set(place, [...(byPlace.get(place) ?? []), row]);
  }
  return [...byPlace.values()].map((together) => {
    const [x, y] = onScreen(live.lesson.points[together[0]]);
    return svg("text", { class: "halo row-number", x: x + pointSize() + 12, y: y - pointSize() - 7 }, together.map((row) => row + 1).join(","));
  });
}

function drawEditor() {
  const { points, start, kept, quiz } = live.lesson;
  const proving = quiz ? [] : live.proof.witness?.flat() ?? [];
  const parts = [...proving.map((row) => ringAt(points[row], "proving", pointSize() + 6)), ...rowLabels(points.length <= 16 ? points.keys() : proving)];
  if (kept && !quiz) parts.push(...lineOf(keptResult().weights, "kept-line"));
  if (quiz) parts.push(...(nextQuestion() ? [ringAt(points[nextQuestion().row], "ring", pointSize() + 8)] : []));
  else if (live.tool === "line") parts.push(...lineOf(start, "own-line"), ...handlesOfStart().map((place) => ringAt(place, "own-handle", 13)));
  else if (live.selected !== null) parts.push(ringAt(points[live.selected], "selected", pointSize() + 11));
  else if (live.cursor) parts.push(svg("path", { class: "cursor", d: `M${onScreen(live.cursor)}m-14,0h28m-14,-14v28` }));
  board().querySelector(".line, .point")?.before(gridLines());
  if (!points.length) parts.push(gridLines());
  board().append(...parts);
  if (kept && !quiz) addToLegend("kept-line", say("liveKept"));
  if (live.tool === "line" && !quiz) addToLegend("own-line", say("liveMyLine"));
}

function addToLegend(kind, name) {
  const symbol = svg("svg", { viewBox: "0 0 30 24" }, svg("path", { class: kind, d: "M0,12H30" }));
  byId("legend").append(html("span", {}, symbol, board().querySelector(`.${kind}`) ? name : say("liveNotDrawn", name)));
}

function listenToBoard() {
  Object.assign(board(), { onpointerdown: onPointerDown, onpointermove: onPointerMove, onkeydown: onBoardKey });
  for (const name of ["pointerup", "pointercancel", "lostpointercapture"]) board().addEventListener(name, onPointerEnd);
}
