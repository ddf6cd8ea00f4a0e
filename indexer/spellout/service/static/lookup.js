// Looking something up. An entry opens only for an exact match; whatever is merely like it is listed.

import { address, entryAddress, go, place } from "./address.js";
import { newestOnly } from "./api.js";
import { decide } from "./deciding.js";
import { afterTyping, button, byId, counted, element, list, note, redraw } from "./dom.js";
import { entry, gist } from "./entry.js";
import { read } from "./session.js";

const search = newestOnly((query) => read("search", { query }));
const box = byId("query");

export async function showLookup() {
  const { acronym, q = "" } = place();
  const query = acronym ?? q;
  const answer = await search(query);
  if (!answer) return;
  const { article, others } = answer;
  const isFound = article?.is_known;
  const heading = !query ? "Most used" : isFound ? "See also" : "Similar entries";
  const outcome = isFound ? article.acronym : query && `“${query}” is not in the glossary`;
  document.title = outcome ? `${outcome} · Glossary` : "Glossary";
  byId("outcome").textContent = isFound ? `${outcome}: ${gist(article)}` : outcome;
  redraw(byId("found"), [
    query && (isFound ? found(article) : notFound(outcome, article)),
    others.length > 0 &&
      element("section", { class: "panel" }, element("h2", {}, heading), list({ class: "others" }, others.map(link))),
  ]);
}

// What is being typed stays as it is; Back and links put their own words into the box.
export function fillBox() {
  const { acronym, q = "" } = place();
  if (box.value.trim() !== (acronym ?? q)) box.value = acronym ?? q;
}

function found(article) {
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

const searchNow = () => go(address("", { q: box.value.trim() }), { replace: "q" in place() });
const stopWaiting = afterTyping(box, () => place().view === "lookup" && searchNow());

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  stopWaiting();
  searchNow();
});
