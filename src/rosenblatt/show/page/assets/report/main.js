// The entry point of a page that holds only a report.
import { byId } from "../shared/dom.js";
import { preferredLanguage } from "../shared/language.js";
import { showReport } from "./report.js";

function setLanguage(language) {
  document.documentElement.lang = language;
  byId("language").textContent = language === "en" ? "日本語" : "English";
  showReport(language);
}

byId("language").onclick = () => setLanguage(document.documentElement.lang === "en" ? "ja" : "en");
addEventListener("hashchange", () => setLanguage(preferredLanguage()));
setLanguage(preferredLanguage());
