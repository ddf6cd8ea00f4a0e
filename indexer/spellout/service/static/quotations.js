// Sentences from the documents. The annotator sends them to curators only.

import { element, note, slicer } from "./dom.js";
import { status } from "./session.js";

export function marked({ text, start, end }) {
  const between = slicer(text);
  return [between(0, start), element("mark", {}, between(start, end)), between(end)];
}

export function quotation(sentence) {
  const { title, document_id: id, section } = sentence;
  const source = [...new Set([title, section, id])].filter(Boolean).join(" · ");
  return element(
    "blockquote",
    {},
    element("p", { dir: "auto" }, marked(sentence)),
    element("cite", { title: source }, source),
  );
}

// Why there are none, and how to get them.
export function noSentences() {
  if (!status.is_curator) return note("Sign in to see sentences from the documents.");
  return status.why_no_sentences && note(status.why_no_sentences);
}
