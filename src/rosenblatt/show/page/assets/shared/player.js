// The buttons that go from step to step, and the page's fixed words. Each page has its own `go` and `jump`.

const stepOf = (place) => (run.rule ? run.frames[place].step ?? 0 : place);
const placeOfStep = (step) => run.frames.findIndex((_, place) => place === lastFrame || stepOf(place) >= step);
const nextMistake = () => run.frames.findIndex((frame, place) => place > state.frame && frame.updated);

function pause() {
  clearInterval(state.timer);
  state.timer = null;
}

function play() {
  const milliseconds = run.rule ? 900 : 150; // a step with arithmetic takes longer to read
  pause();
  state.timer = setInterval(() => go(state.frame + 1), milliseconds / Number(byId("speed").value));
  go(state.frame === lastFrame ? 0 : state.frame + 1);
}

function drawControls() {
  filled(byId("scrub"), { max: lastFrame }, []).value = state.frame;
  byId("position").textContent = frameName(state.frame);
  byId("play").textContent = say(state.timer ? "pause" : "play");
  byId("first").disabled = byId("back").disabled = state.frame === 0;
  byId("last").disabled = byId("forward").disabled = state.frame === lastFrame;
  byId("next-mistake").disabled = nextMistake() < 0;
}

function listenToControls() {
  byId("first").onclick = () => jump(0);
  byId("back").onclick = () => jump(state.frame - 1);
  byId("forward").onclick = () => jump(state.frame + 1);
  byId("last").onclick = () => jump(lastFrame);
  byId("next-mistake").onclick = () => jump(nextMistake());
  byId("play").onclick = () => (state.timer ? jump(state.frame) : play());
  byId("speed").onchange = () => state.timer && play();
  byId("scrub").oninput = (event) => jump(Number(event.target.value));
  byId("table").onclick = (event) => {
    const line = event.target.closest("tr[data-frame]");
    if (line) jump(Number(line.dataset.frame));
  };
}

function translate(language) {
  state.language = document.documentElement.lang = language;
  byId("language").textContent = say("other");
  for (const element of document.querySelectorAll("[data-word]")) element.textContent = say(element.dataset.word);
  for (const element of document.querySelectorAll("[data-hint]")) {
    filled(element, { title: say(element.dataset.hint), "aria-label": say(element.dataset.hint) }, []);
  }
}
