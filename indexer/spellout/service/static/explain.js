// A pasted text, with each acronym explained where it stands.

import { entryAddress } from "./address.js";
import { screenPart } from "./api.js";
import { afterTyping, byId, element, list, note, percent, redraw, slicer } from "./dom.js";
import { read } from "./session.js";

const CANDIDATES_SHOWN = 5;
const box = byId("text");

export const showExplanation = screenPart(
  byId("explained"),
  async (text = box.value) => ({ text, explanations: [], ...(text && (await read("explain", { text }))) }),
  ({ text, explanations }) => {
    const parts = explanations.length
      ? [passage(text, explanations), list({ class: "reasons" }, explanations.map(reason))]
      : [text.trim() && note("This text has no acronyms.")];
    redraw(byId("explained"), parts, byId("explain-title"));
  },
);

function passage(text, explanations) {
  const between = slicer(text);
  const mentions = explanations
    .flatMap((explanation) => explanation.spans.map(([start, end]) => ({ start, end, ...explanation })))
    .sort((one, other) => one.start - other.start);
  const made = element("p", { class: "passage", dir: "auto" });
  let done = 0;
  for (const { start, end, acronym, meaning } of mentions) {
    const attributes = { class: meaning ? "mention" : "mention unresolved", href: entryAddress(acronym) };
    const written = element("b", {}, between(start, end));
    made.append(between(done, start), element("a", attributes, written, " ", element("bdi", {}, meaning ?? "?")));
    done = end;
  }
  made.append(between(done));
  return made;
}

function reason({ acronym, meaning, confidence, reason: why, candidates }) {
  const verdict = meaning ? `${meaning}, ${percent(confidence)} sure` : "left unresolved";
  const candidate = ({ meaning: name, shared_words: words }) =>
    element("li", {}, element("bdi", {}, name), words.length > 0 && note(`The text has ${words.join(", ")}`));
  return element(
    "details",
    { open: !meaning },
    element("summary", {}, element("b", {}, acronym), ` ${verdict}`),
    note(`Because ${why}.`, candidates.length > 0 && " The candidates, best first:"),
    candidates.length > 0 && element("ol", {}, candidates.slice(0, CANDIDATES_SHOWN).map(candidate)),
  );
}

afterTyping(box, showExplanation);
