// A report that Python has written out in both languages. This only switches them, and works the slider.
import { byId } from "../shared/dom.js";

const [report, translation] = [byId("report"), byId("translation")];
const versions = report && { [report.lang]: [...report.children], [translation.lang]: [...translation.content.children] };

function showStop(slider) {
  const stops = JSON.parse(slider.querySelector("template").content.textContent);
  const input = slider.querySelector("input");
  const texts = stops[input.value];
  slider.querySelectorAll("output, td").forEach((element, index) => (element.textContent = texts[index]));
  input.setAttribute("aria-valuetext", texts[0]);
}

export function showReport(language) {
  if (!report) return;
  const position = report.querySelector(".slider input")?.value;
  report.lang = language;
  report.replaceChildren(...versions[language]);
  const slider = report.querySelector(".slider");
  if (!slider) return;
  slider.querySelector("input").value = position;
  slider.oninput = () => showStop(slider);
  showStop(slider);
}
