// The language in which a page opens.
export const addressParameters = () => new URLSearchParams(location.hash.slice(1));

// The language of the URL, or else the one that the page was written in, or else the browser's.
export function preferredLanguage() {
  const language = addressParameters().get("lang") || document.documentElement.lang || navigator.language;
  return language.startsWith("ja") ? "ja" : "en";
}
