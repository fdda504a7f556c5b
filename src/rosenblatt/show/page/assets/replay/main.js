// The controls, and the step and language in the address.
setRun(JSON.parse(byId("run").textContent));

function draw() {
  drawControls();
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
  const place = placeOfStep(wanted);
  speak(language.startsWith("ja") ? "ja" : "en");
  jump(place);
}

function speak(language) {
  translate(language);
  byId("title").textContent = run.title || say("untitled");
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
byId("next-mistake").hidden = !run.rule || isSmooth();
byId("try").hidden = !canTry();
byId("trial-class").hidden = run.classes.length === 2;

listenToControls();
byId("language").onclick = () => { speak(state.language === "en" ? "ja" : "en"); draw(); };
byId("try").onclick = toggleTrial;
byId("copy").onclick = copyTable;
byId("print").onclick = () => print();
document.addEventListener("keydown", onKey);
addEventListener("resize", drawCurve);
addEventListener("hashchange", readAddress);
listenToTrial();
readAddress();
