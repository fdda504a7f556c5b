// The controls, and the step and language in the address.
setRun(JSON.parse(byId("run").textContent));
const STEP_MS = run.rule ? 900 : 150;
const stepOf = (place) => (run.rule ? run.frames[place].step ?? 0 : place);
const nextMistake = () => run.frames.findIndex((frame, place) => place > state.frame && frame.updated);

function draw() {
  byId("scrub").value = state.frame;
  byId("position").textContent = frameName(state.frame);
  byId("play").textContent = say(state.timer ? "pause" : "play");
  byId("first").disabled = byId("back").disabled = state.frame === 0;
  byId("last").disabled = byId("forward").disabled = state.frame === lastFrame;
  byId("next-mistake").disabled = nextMistake() < 0;
  byId("try").textContent = say(state.trial ? "stopTrying" : "tryIt");
  byId("try").setAttribute("aria-pressed", Boolean(state.trial));
  byId("trial").hidden = !state.trial;
  drawPicture();
  drawWorking();
  drawCurve();
  markCurrentLine();
  if (!state.timer) writeAddress(); // browsers limit how often the address may change
}

function go(place) {
  Object.assign(state, { frame: Math.max(0, Math.min(lastFrame, place)), trial: null, neuron: null });
  if (state.frame === lastFrame) pause();
  draw();
}

function pause() {
  clearInterval(state.timer);
  state.timer = null;
}

function play() {
  pause();
  state.timer = setInterval(() => go(state.frame + 1), STEP_MS / Number(byId("speed").value));
  go(state.frame === lastFrame ? 0 : state.frame + 1);
}

function jump(place) {
  pause();
  go(place);
}

function toggleTrial() {
  pause();
  if (state.trial) state.trial = null;
  else startTrial();
  draw();
  // The picture and the fields are needed together.
  if (state.trial) for (const id of ["picture", "trial"]) byId(id).scrollIntoView({ block: "nearest" });
}

function writeAddress() {
  const step = state.frame === lastFrame ? "end" : stepOf(state.frame);
  try {
    history.replaceState(null, "", `#step=${step}&lang=${state.language}`);
  } catch {
    // A notebook's frame has no address of its own.
  }
}

function readAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const language = address.get("lang") || document.documentElement.lang || navigator.language;
  const step = address.get("step") ?? (run.report ? "end" : 0);
  const wanted = step === "end" ? Infinity : Number(step) || 0;
  const place = run.frames.findIndex((_, i) => i === lastFrame || stepOf(i) >= wanted);
  speak(language.startsWith("ja") ? "ja" : "en");
  jump(place);
}

function speak(language) {
  state.language = document.documentElement.lang = language;
  byId("title").textContent = run.title || say("untitled");
  byId("language").textContent = say("other");
  for (const element of document.querySelectorAll("[data-word]")) element.textContent = say(element.dataset.word);
  for (const element of document.querySelectorAll("[data-hint]")) {
    filled(element, { title: say(element.dataset.hint), "aria-label": say(element.dataset.hint) }, []);
  }
  byId("trial-class").replaceChildren(...run.classes.map(({ name }, k) => html("option", { value: k }, say("againstRest", clipped(name, 20)))));
  byId("trial-class").value = trialLine.target;
  buildTable();
  buildFacts();
  buildReport();
}

function onKey(event) {
  const { target } = event;
  const needsKeys = target.matches("input[type=text], select") || (target.matches(".scrolls") && target.scrollWidth > target.clientWidth);
  const place = { ArrowLeft: state.frame - 1, ArrowRight: state.frame + 1, Home: 0, End: lastFrame }[event.key];
  if (state.trial || needsKeys || place === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  jump(place);
}

const viewBox = `0 0 ${PLOT.width} ${PLOT.height}`;
byId("panels").append(...run.panels.map(() => svg("svg", { viewBox, role: "img", "aria-labelledby": "wrong" })));
document.querySelector("main").classList.toggle("two-panels", run.panels.length > 1);
document.querySelector("main").classList.toggle("short-table", !run.rule);
byId("scrub").max = lastFrame;
byId("next-mistake").hidden = !run.rule || isSmooth();
byId("try").hidden = !canTry();
byId("trial-class").hidden = run.classes.length === 2;

byId("first").onclick = () => jump(0);
byId("back").onclick = () => jump(state.frame - 1);
byId("forward").onclick = () => jump(state.frame + 1);
byId("last").onclick = () => jump(lastFrame);
byId("next-mistake").onclick = () => jump(nextMistake());
byId("play").onclick = () => (state.timer ? jump(state.frame) : play());
byId("speed").onchange = () => state.timer && play();
byId("scrub").oninput = (event) => jump(Number(event.target.value));
byId("language").onclick = () => { speak(state.language === "en" ? "ja" : "en"); draw(); };
byId("try").onclick = toggleTrial;
byId("table").onclick = (event) => { const row = event.target.closest("tr[data-frame]"); if (row) jump(Number(row.dataset.frame)); };
byId("copy").onclick = copyTable;
byId("print").onclick = () => print();
document.addEventListener("keydown", onKey);
addEventListener("resize", drawCurve);
addEventListener("hashchange", readAddress);
listenToTrial();
readAddress();
