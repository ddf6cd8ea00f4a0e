// Looking something up. An entry opens only for an exact match; whatever is merely like it is listed.

import { address, entryAddress, go, place } from "./address.js";
import { screenPart } from "./api.js";
import { decide } from "./deciding.js";
import { afterTyping, button, byId, counted, element, list, note, redraw } from "./dom.js";
import { entry, gist } from "./entry.js";
import { read } from "./session.js";

const box = byId("query");
// The query in the address, while its searcher may be in the middle of a word.
let unfinished = null;
const asked = () => place().acronym ?? place().q ?? "";

export const showLookup = screenPart(
  byId("found"),
  async (query = asked()) => ({ query, ...(await read("search", { query })) }),
  ({ query, article, is_plural: isPlural, others }) => {
    const isFound = article.is_known;
    const heading = !query ? "Most used" : isFound ? "See also" : "Similar entries";
    const outcome = isFound ? article.acronym : query && `“${query}” is not in the glossary`;
    document.title = outcome ? `${outcome} · Glossary` : "Glossary";
    byId("outcome").textContent = isFound ? `${outcome}: ${gist(article)}` : outcome;
    redraw(byId("found"), [
      query && (isFound ? found(article, isPlural && query) : notFound(outcome, article)),
      others.length > 0 &&
        element("section", { class: "panel" }, element("h2", {}, heading), list({ class: "others" }, others.map(link))),
    ]);
  },
);

export function fillBox() {
  box.value = asked();
  unfinished = null;
}

function found(article, plural) {
  const { acronym, documents } = article;
  return element(
    "article",
    { class: "panel entry" },
    element(
      "header",
      {},
      element("h2", { tabindex: -1 }, element("a", { href: entryAddress(acronym) }, acronym)),
      documents > 0 && note(`Used in ${counted(documents, "document")}`),
    ),
    plural && note(`“${plural}” was read as the plural of ${acronym}.`),
    !gist(article) && element("p", {}, `The glossary has no meaning for ${acronym} yet.`),
    entry(article),
  );
}

function notFound(outcome, article) {
  return element(
    "section",
    { class: "panel entry" },
    element("h2", { tabindex: -1, class: "missing" }, outcome),
    element(
      "div",
      { class: "actions closing" },
      button({ class: "primary" }, () => add(article), `Add ${article.acronym || "an acronym"}`),
    ),
  );
}

const add = (article) => decide("add", article, { meaning: article.acronym ? "" : box.value.trim() });

const link = (article) =>
  element("a", { href: entryAddress(article.acronym) }, element("b", {}, article.acronym), element("bdi", {}, gist(article)));

// Only a further letter takes the place of a step in the browser's history, so Back passes no entry.
function searchNow() {
  const q = box.value.trim();
  go(address("", { q }), { replace: unfinished !== null && q.startsWith(unfinished) });
  unfinished = q;
}

const stopWaiting = afterTyping(box, () => place().view === "lookup" && searchNow());

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  stopWaiting();
  searchNow();
  unfinished = null;
});
