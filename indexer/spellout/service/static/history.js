// What was changed, when and by whom, and the way back.

import { amendReview, entryAddress, place } from "./address.js";
import { screenPart } from "./api.js";
import { announceChange, button, byId, element, note, numeral, redraw, toast } from "./dom.js";
import { curate, read, status } from "./session.js";

const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

// `before` is the number of the oldest change on the page that came earlier.
export const showHistory = screenPart(
  byId("history"),
  () => read("history", { before: Number.parseInt(place().before) || null }),
  ({ changes, has_older: hasOlder }) => {
    const empty = status.is_curator ? "Nothing has been changed yet. Every change can be undone here." : "Sign in to see it.";
    const turn = (before, label) => button({}, () => (amendReview({ before }), showHistory()), label);
    redraw(
      byId("history"),
      [
        changes.length ? element("ol", { class: "changes" }, changes.map(changeRow)) : note(empty),
        element("div", { class: "actions" }, place().before && turn(null, "Newest"), hasOlder && turn(changes.at(-1).number, "Older")),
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
