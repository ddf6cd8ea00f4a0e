// The review queue.

import { address, amendReview, go, keptRows, place } from "./address.js";
import { screenPart } from "./api.js";
import { afterTyping, bar, byId, counted, element, note, numeral, percent, redraw } from "./dom.js";
import { entry, gist } from "./entry.js";
import { marked } from "./quotations.js";
import { read } from "./session.js";

const KINDS = {
  open: "To review",
  undefined: "No known meaning",
  ambiguous: "Several meanings",
  doubtful: "One doubtful meaning",
  waiting: "Drafts",
  identifier: "Look like identifiers",
  decided: "Decided",
};
// In the address, where no row is open. Without a word on that, the first one is.
const NO_ROW = "-";
const container = byId("rows");

const filters = () => ({ kind: Object.hasOwn(KINDS, place().kind) ? place().kind : "open", q: place().q ?? "" });
const link = (changes, text) => element("a", { href: address("review", { ...filters(), ...changes }) }, text);
const rowOf = (inner) => inner?.closest("#queue > li");

export const showQueue = screenPart(
  container,
  () => read("queue", { ...filters(), start: Number.parseInt(place().start) || 0, kept: keptRows() }),
  (answer) => {
    const { rows, unit, counts, coverage } = answer;
    document.title = "Review · Glossary";
    for (const option of byId("kind").options) option.text = `${KINDS[option.value]} (${numeral(counts[option.value])})`;
    const open = place().open ?? rows[0]?.article.acronym;
    const items = rows.map((row) => item(row, unit, row.article.acronym === open));
    const focused = rowOf(document.activeElement)?.dataset.acronym;
    const settled = `Decisions so far settle about ${percent(coverage)} of the ${unit === "mention" ? "mentions" : "uses"} in doubt.`;
    redraw(
      container,
      [
        element("div", { id: "coverage", class: "coverage" }, bar(coverage), note(settled, " The rows that put most right come first.")),
        element("ol", { id: "queue", class: "queue" }, items),
        element("nav", { id: "paging", class: "paging", "aria-label": "Pages" }, paging(answer)),
      ],
      items.find(({ dataset }) => dataset.acronym === focused)?.querySelector("summary") ?? byId("queue-title"),
    );
  },
);

export function fillFilters() {
  byId("filter").value = filters().q;
  byId("kind").value = filters().kind;
}

function paging({ rows, before, total, previous, next, counts }) {
  const turns = [previous !== null && link({ start: previous }, "Previous"), next !== null && link({ start: next }, "Next")];
  if (rows.length) return [note(`${numeral(before + 1)}–${numeral(before + rows.length)} of ${numeral(total)}`), ...turns];
  const { q } = filters();
  if (total || !q) return [note(total ? "There are no further rows." : "Nothing here is waiting."), ...turns];
  const elsewhere = ["open", "identifier", "decided"].filter((kind) => counts[kind]);
  if (elsewhere.length) return [note(`“${q}” is in another list:`), ...elsewhere.map((kind) => link({ kind }, KINDS[kind]))];
  return [note(`No acronym that starts with “${q}” is in doubt.`), element("a", { href: address("", { q }) }, "Look it up")];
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

// The row above closes as this one opens, which can pull this one off the screen.
function toggle(row, open) {
  const details = row.firstChild;
  details.open = open;
  amendReview({ open: open ? row.dataset.acronym : NO_ROW });
  for (const part of [details, details.firstChild]) part.scrollIntoView({ block: "nearest" });
}

const filter = (changes, options) => go(address("review", { ...filters(), ...changes }), options);
const filterByLetters = () =>
  place().view === "review" && filter({ q: byId("filter").value.trim() }, { replace: "q" in place() });
const stopWaiting = afterTyping(byId("filter"), filterByLetters);

byId("kind").append(...Object.entries(KINDS).map(([value, label]) => element("option", { value }, label)));
byId("kind").addEventListener("change", () => filter({ kind: byId("kind").value }));
byId("filters").addEventListener("submit", (event) => {
  event.preventDefault();
  stopWaiting();
  filterByLetters();
});

container.addEventListener("click", (event) => {
  const summary = event.target.closest(".row > summary");
  if (!summary) return;
  event.preventDefault();
  toggle(rowOf(summary), !summary.parentElement.open);
});

container.addEventListener("keydown", (event) => {
  const next = rowOf(event.target)?.[{ ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key]];
  if (!next) return;
  event.preventDefault();
  next.querySelector("summary").focus({ preventScroll: true });
  toggle(next, true);
});
