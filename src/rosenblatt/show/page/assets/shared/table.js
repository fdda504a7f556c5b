// The table of steps. A click on a line goes to that step. A cell is a text, a number or a vector.
function tableLines() {
  if (!run.rule) {
    const lines = run.frames.map((frame, place) => ({ place, cells: [frameName(place), run.panels[0].views[frame.view].wrong] }));
    return { header: [say("moment"), say("wrongColumn")], lines };
  }
  const several = run.classes.length > 2;
  const contest = run.rule.joint ? [say("rival"), say("lead")] : [];
  const header = [say("step"), say("epoch"), say("row"), ...(several ? [say("neuron")] : []), "x", "t", say("score"), ...contest, "y", "Δw", "Δb", "w", "b"];
  const varying = run.frames.some((frame) => frame.inputs);
  if (varying) header.push(say("shownInputs"));
  const lines = run.frames.flatMap((frame, place) => frame.neurons.map((n) => {
    const whose = several ? [neuronName(n)] : [];
    const weights = [n.newW ?? n.w, n.newB ?? n.b, ...(varying ? [inputsOf(frame).join(", ")] : [])];
    if (!frame.step) return { place, cells: [frameName(place), "", "", ...whose, [], "", "", ...contest.map(() => ""), "", [], "", ...weights] };
    const change = [n.dw ?? n.w.map(() => 0), n.db ?? 0];
    const rival = run.rule.joint ? [run.classes[frame.rival].name, frame.lead] : [];
    const cells = [frame.step, frame.epoch, run.rows[frame.point], ...whose, frame.x, n.t, n.score, ...rival, n.y, ...change, ...weights];
    return { place, cells, updated: isMistake(n) };
  }));
  return { header, lines };
}

function cellText(cell) {
  if (Array.isArray(cell)) return cell.length ? vector(cell) : "";
  return typeof cell === "number" ? number(cell) : cell;
}

function buildTable() {
  const { header, lines } = tableLines();
  const rows = lines.map(({ place, cells, updated }) => {
    const written = cells.map((cell) => html("td", {}, cellText(cell)));
    return html("tr", { "data-frame": place, class: updated ? "updated" : "" }, ...written);
  });
  const head = html("thead", {}, html("tr", {}, ...header.map((name) => html("th", {}, name))));
  byId("table").replaceChildren(head, html("tbody", {}, ...rows));
}

function markCurrentLine() {
  for (const row of document.querySelectorAll("tr.current")) row.classList.remove("current");
  const rows = document.querySelectorAll(`tr[data-frame="${state.frame}"]`);
  for (const row of rows) row.classList.add("current");
  // Only the table scrolls; the page stays where the reader put it.
  const [scroller, top] = [byId("scroller"), rows[0].offsetTop];
  const [margin, room] = [2 * rows[0].offsetHeight, scroller.clientHeight];
  if (top < scroller.scrollTop + margin || top > scroller.scrollTop + room - margin) scroller.scrollTop = top - room / 2;
}

// Tab-separated, with a column for each entry of a vector, and an apostrophe before any text that a
// spreadsheet would run as a formula.
function tableAsText() {
  const { header, lines } = tableLines();
  const runs = (cell) => /^\s*["=+\-@＝＋－＠]/.test(cell) && Number.isNaN(Number(cell));
  const safe = (cell) => (runs(cell) ? `'${cell}` : cell);
  // Where the inputs that are written out change from step to step, the last column names them.
  const entries = run.frames.some((frame) => frame.inputs) ? run.inputs.map((_, j) => j + 1) : run.inputs;
  const names = header.flatMap((name, j) => (Array.isArray(lines[0].cells[j]) ? entries.map((entry) => `${name}(${entry})`) : name));
  const spread = ({ cells }) => cells.flatMap((cell) => (Array.isArray(cell) ? entries.map((_, j) => cell[j] ?? "") : cell));
  return [names, ...lines.map(spread)].map((cells) => cells.map(safe).join("\t")).join("\n");
}

// The clipboard API is not allowed in a notebook's frame, and this way works everywhere.
function copyTable() {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", tableAsText());
    event.preventDefault();
    byId("copy").textContent = say("copied");
    setTimeout(() => (byId("copy").textContent = say("copy")), 1500);
  };
  document.addEventListener("copy", fill, { once: true });
  document.execCommand("copy");
}
