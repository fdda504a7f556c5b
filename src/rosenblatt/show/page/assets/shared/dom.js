// Helpers for the DOM. Text enters the page only as text nodes, so a name can never become markup.
export const byId = (id) => document.getElementById(id);

// Sets the attributes, appends the children, and returns the element.
export function updateElement(element, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
export const html = (tag, attributes = {}, ...children) => updateElement(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  updateElement(document.createElementNS(byId("curve").namespaceURI, tag), attributes, children);
export const paragraph = (text, kind = "") => html("p", { class: kind }, text);

// The pointer's position in the coordinates of an SVG element.
export const pointerPosition = (event, picture) =>
  new DOMPoint(event.clientX, event.clientY).matrixTransform(picture.getScreenCTM().inverse());

// This uses the copy event, because the Clipboard API is not allowed in a notebook's frame.
// Older Safari fires that event only while something is selected.
export function copyToClipboard(text, onCopied) {
  const onCopy = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
    onCopied();
  };
  const focused = document.activeElement;
  const field = html("textarea", { readonly: "", style: "position: fixed; top: 0; opacity: 0" }, text);
  field.addEventListener("copy", onCopy);
  document.body.append(field);
  field.focus({ preventScroll: true });
  field.setSelectionRange(0, text.length);
  document.execCommand("copy");
  field.remove();
  focused?.focus({ preventScroll: true });
}
