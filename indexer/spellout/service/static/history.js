// What curators changed, with the way back, and what each new model changed.

import { amendReview, entryAddress, place } from "./address.js";
import { screenPart } from "./api.js";
import { announceChange, button, byId, counted, element, list, note, numeral, redraw, toast } from "./dom.js";
import { curate, read, status } from "./session.js";

const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

// `before` is the number of the oldest change on the page that came earlier.
export const showHistory = screenPart(
  byId("history"),
  () => read("history", { before: Number.parseInt(place().before) || null }),
  ({ changes, has_older: hasOlder, refreshes }) => {
    const empty = status.is_curator ? "Nothing has been changed yet. Every change can be undone here." : "Sign in to see it.";
    const turn = (before, label) => button({}, () => (amendReview({ before }), showHistory()), label);
    redraw(
      byId("history"),
      [
        changes.length ? element("ol", { class: "changes" }, changes.map(changeRow)) : note(empty),
        element("div", { class: "actions" }, place().before && turn(null, "Newest"), hasOlder && turn(changes.at(-1).number, "Older")),
        refreshes.length > 0 && element("h2", {}, "New models"),
        list({ class: "refreshes" }, refreshes.map(refreshRow)),
      ],
      byId("history-title"),
    );
  },
);

export function undoButton({ number, sentences }) {
  async function undo() {
    const { change } = await curate("undo", { number });
    toast(`Undone: ${change.sentences[0]}.`);
    amendReview({ before: null });
    announceChange();
  }
  return button({ "aria-label": `Undo: ${sentences[0]}` }, undo, "Undo");
}

function changeRow(change) {
  const { acronym, sentences, more, time, by, undoes, is_undone: isUndone } = change;
  const [first, ...others] = sentences;
  const remarks = [by, undoes && "an undo", isUndone && "undone"].filter(Boolean).map((remark) => ` · ${remark}`);
  return element(
    "li",
    { class: isUndone && "undone" },
    element(
      "div",
      {},
      element("a", { href: entryAddress(acronym) }, first),
      others.map((sentence) => element("p", {}, sentence)),
      more > 0 && element("p", {}, `and ${numeral(more)} more`),
      note(element("time", { datetime: time }, when.format(new Date(time))), remarks),
    ),
    !isUndone && undoButton(change),
  );
}

function refreshRow({ outcome, time, reason, counts, documents, ...kinds }) {
  const date = new Date(time * 1000);
  const stamp = element("time", { datetime: date.toISOString() }, when.format(date));
  if (outcome !== "applied") return element("div", {}, element("p", { class: "fault" }, reason), note(stamp));
  const line = ([acronym, ...meanings]) =>
    element("span", {}, element("a", { href: entryAddress(acronym) }, acronym), ": ", element("bdi", {}, meanings.join(" → ")));
  const part = (kind) =>
    counts[kind] > 0 &&
    element(
      "details",
      {},
      element("summary", {}, counted(counts[kind], `${kind} ${kind === "changed" ? "meaning" : "acronym"}`)),
      list({}, kinds[kind].map(line)),
      counts[kind] > kinds[kind].length && note(`and ${numeral(counts[kind] - kinds[kind].length)} more`),
    );
  const parts = ["new", "changed", "lost"].map(part).filter(Boolean);
  const rewritten = documents !== null && ` · ${counted(documents, "document")} rewritten`;
  return element("div", {}, parts.length ? parts : element("p", {}, "The same leading meanings"), note(stamp, rewritten));
}
