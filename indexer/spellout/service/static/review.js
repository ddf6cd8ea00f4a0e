// The review queue. A decided row keeps its place until the next page, so nothing moves under a finger.

import { address, go, place } from "./address.js";
import { newestOnly } from "./api.js";
import { afterTyping, bar, byId, counted, element, note, numeral, percent, redraw } from "./dom.js";
import { entry, gist } from "./entry.js";
import { marked } from "./quotations.js";
import { read } from "./session.js";

const KINDS = {
  open: "To review",
  undefined: "No known meaning",
  ambiguous: "Several meanings",
  doubtful: "One doubtful meaning",
  waiting: "Drafts and held back",
  identifier: "Look like identifiers",
  decided: "Decided",
};
const fetchPage = newestOnly((message) => read("queue", message));
const queue = byId("queue");

const filters = () => ({ kind: place().kind in KINDS ? place().kind : "open", q: place().q ?? "" });
const pageAddress = (start) => address("review", { ...filters(), start });
const summaries = () => [...queue.querySelectorAll(".row > summary")];

export async function showQueue() {
  if (byId("filter").value.trim() !== filters().q) byId("filter").value = filters().q;
  const answer = await fetchPage({ ...filters(), start: Number.parseInt(place().start) || 0 });
  if (!answer) return;
  const { rows, before, total, previous, next } = answer;
  document.title = "Review · Glossary";
  showTotals(answer);
  redraw(queue, rows.map((row, number) => item(row, answer.unit, number === 0)), byId("queue-title"));
  const link = (start, text) => start !== null && element("a", { href: pageAddress(start) }, text);
  const range = `${numeral(before + 1)}–${numeral(before + rows.length)} of ${numeral(total)}`;
  redraw(
    byId("paging"),
    [note(rows.length ? range : "Nothing here is waiting."), link(previous, "Previous"), link(next, "Next")],
    byId("queue-title"),
  );
}

// Brings the rows that are shown up to date, each in its place.
export async function updateQueue() {
  const shown = [...queue.children];
  const answer = await read("queue", { ...filters(), acronyms: shown.map((row) => row.dataset.acronym) });
  showTotals(answer);
  for (const row of answer.rows) {
    const old = shown.find(({ dataset }) => dataset.acronym === row.article.acronym);
    const hadFocus = old.contains(document.activeElement);
    const fresh = item(row, answer.unit, old.firstChild.open);
    old.replaceWith(fresh);
    if (hadFocus) fresh.querySelector("summary").focus();
  }
}

function showTotals({ counts, coverage, unit }) {
  const options = Object.entries(KINDS).map(([value, label]) =>
    element("option", { value, selected: value === filters().kind }, `${label} (${numeral(counts[value])})`),
  );
  byId("kind").replaceChildren(...options);
  const uses = unit === "mention" ? "mentions" : "uses";
  byId("coverage").replaceChildren(
    bar(coverage.of_doubtful),
    note(
      `Decisions so far cover ${percent(coverage.of_doubtful)} of the ${uses} in doubt, `,
      `and ${percent(coverage.of_all)} of all ${uses}. The rows that put most right come first.`,
    ),
  );
}

function item({ article, in_doubt: inDoubt, is_decided: isDecided }, unit, open) {
  const { acronym, sentences } = article;
  const example = sentences.find(({ meaning }) => !meaning) ?? sentences[0];
  const summary = element(
    "summary",
    {},
    element("b", {}, acronym),
    element("bdi", { class: gist(article) ? "gist" : "gist none" }, gist(article) || "no known meaning"),
    isDecided
      ? element("span", { class: "tag approved" }, "Decided")
      : element("span", { class: "note" }, `${counted(inDoubt, unit)} in doubt`),
    example && element("span", { class: "example note" }, marked(fromNearTheMark(example))),
  );
  const body = element("div", { class: "entry" }, entry(article, { inQueue: true }));
  return element("li", { "data-acronym": acronym }, element("details", { class: "row", name: "row", open }, summary, body));
}

// One line has room only for the words around the acronym.
function fromNearTheMark({ text, start, end }) {
  const characters = Array.from(text);
  const cut = start > 40 ? characters.lastIndexOf(" ", start - 25) + 1 : 0;
  const shift = cut && cut - 1;
  return { text: (cut ? "…" : "") + characters.slice(cut).join(""), start: start - shift, end: end - shift };
}

const filter = (changes, options) => go(address("review", { ...filters(), ...changes }), options);

afterTyping(byId("filter"), () => {
  if (place().view === "review") filter({ q: byId("filter").value.trim() }, { replace: "q" in place() });
});
byId("kind").addEventListener("change", () => filter({ kind: byId("kind").value }));
byId("filters").addEventListener("submit", (event) => event.preventDefault());

queue.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const next = step && summaries()[[...queue.children].findIndex((row) => row.contains(event.target)) + step];
  if (!next) return;
  event.preventDefault();
  next.parentElement.open = true;
  next.focus();
  next.parentElement.scrollIntoView({ block: "nearest" });
});
