// Strings reach the document only as text nodes and attribute values, never as markup.

const TYPING_MILLISECONDS = 150;

export const byId = (id) => document.getElementById(id);

// An attribute that is false or missing is left out, and so is a child.
export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value != null) made.setAttribute(name, value === true ? "" : value);
  }
  made.append(...children.flat().filter(Boolean));
  return made;
}

export function button(attributes, action, ...children) {
  const made = element("button", { type: "button", ...attributes }, ...children);
  made.addEventListener("click", action);
  return made;
}

export const note = (...children) => element("p", { class: "note" }, ...children);

export const list = (attributes, items) =>
  items.length > 0 && element("ul", attributes, items.map((item) => element("li", {}, item)));

export function bar(fraction) {
  const made = element("span", { class: "bar", "aria-hidden": "true" });
  made.style.setProperty("--filled", `${fraction * 100}%`);
  return made;
}

export const percent = (fraction) => (fraction > 0 && fraction < 0.005 ? "<1%" : `${Math.round(fraction * 100)}%`);

export const numeral = (number) => Math.round(number).toLocaleString("en");

export const counted = (number, noun) => `${numeral(number)} ${noun}${Math.round(number) === 1 ? "" : "s"}`;

// The annotator counts code points; a JavaScript string counts UTF-16 units.
export function slicer(text) {
  const characters = Array.from(text);
  return (start, end) => characters.slice(start, end).join("");
}

// Focus never passes to whichever button takes the old one's place: a key press would decide something else.
export function redraw(container, children, fallback) {
  const hadFocus = container.contains(document.activeElement);
  container.replaceChildren(...children.flat().filter(Boolean));
  if (hadFocus) (fallback ?? container.querySelector("[tabindex='-1']") ?? byId("query")).focus();
}

// A message stays until the next one, another view or Escape, as it may hold the way back.
export function toast(message, { fault = false, action } = {}) {
  const shown = byId("toast");
  shown.classList.toggle("failed", fault);
  const close = button({ "aria-label": "Dismiss" }, () => toast(), "×");
  shown.replaceChildren(...(message ? [element("span", {}, message), action ?? "", close] : []));
}

export function afterTyping(input, action) {
  let timer;
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(action, TYPING_MILLISECONDS);
  });
  return () => clearTimeout(timer);
}

// Resolves to the value that the dialog is closed with.
export function shown(dialog) {
  if (!dialog.open) {
    dialog.returnValue = "";
    dialog.showModal();
  }
  return new Promise((done) => dialog.addEventListener("close", () => done(dialog.returnValue), { once: true }));
}

// The address, the session or the glossary has changed, so the screen is drawn again.
export const announceChange = () => document.dispatchEvent(new Event("changed"));
