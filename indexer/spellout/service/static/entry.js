// One acronym's meanings, the evidence for them, and what can be decided. Both views show it.

import { entryAddress } from "./address.js";
import { decide } from "./deciding.js";
import { bar, button, counted, element, list, note, percent } from "./dom.js";
import { noSentences, quotation } from "./quotations.js";
import { status } from "./session.js";

const RARE_SHARE = 0.05;
const SENTENCES_SHOWN = 3;
const STATES = {
  approved: "Approved",
  learned: "From your documents",
  public: "Common knowledge",
  proposed: "Proposed",
  guessed: "Same initials",
  draft: "Draft",
  rejected: "Rejected",
};

// In the queue, the uses come first and the rest is brief, since the task is to tell what they mean.
export function entry(article, { inQueue = false } = {}) {
  const { acronym, meanings, phrases, sentences, silences } = article;
  const canDecide = inQueue || status.is_curator;
  const act = (label, action, subject = {}, name = `${label} ${acronym}: ${subject.meaning || "every meaning"}`) =>
    canDecide && button({ class: action, "aria-label": name }, () => decide(action, article, subject), label);
  const rows = (some) => list({ class: "meanings" }, some.map((one) => meaningRow(one, inQueue ? [] : sentences, act)));

  const hasOwn = meanings.some(({ state }) => ["approved", "learned"].includes(state));
  const aside = meanings.filter((one, place) => isSetAside(one, place) || (hasOwn && one.state === "guessed"));
  const leading = meanings.filter((one) => !aside.includes(one));
  const offers = phrases.map(({ phrase, documents }) =>
    button(
      { class: "phrase", title: `In ${counted(documents, "document")} with ${acronym}` },
      () => decide("add", article, { meaning: phrase }),
      element("bdi", {}, phrase),
      element("span", { class: "note" }, ` ${documents}`),
    ),
  );
  const spellings = part("Phrases in your documents that could spell it", list({ class: "actions" }, offers));
  const uses = sentences.filter(({ meaning }) => !meaning).slice(0, SENTENCES_SHOWN);
  const examples =
    part("In your documents", list({ class: "quotations" }, uses.map(quotation))) ||
    (canDecide && article.documents > 0 && noSentences());
  const silence = (section) =>
    element(
      "p",
      { class: "notice" },
      element("span", {}, `It was decided that ${acronym} gets no meaning${section && ` in ${section}`}.`),
      act("Withdraw", "withdraw", { meaning: "", section }),
    );

  return [
    silences.map(silence),
    inQueue && examples,
    rows(leading),
    !hasOwn && spellings,
    (aside.length > 0 || (hasOwn && spellings)) &&
      element(
        "details",
        { class: "aside", open: !leading.length && !silences.length },
        element("summary", {}, "Rare, rejected and possible meanings"),
        rows(aside),
        hasOwn && spellings,
      ),
    !inQueue && examples,
    element(
      "div",
      { class: "actions closing" },
      button({ "aria-label": `Add a meaning of ${acronym}` }, () => decide("add", article), "Add a meaning"),
      !silences.includes("") && act("Reject all", "silence", {}, `Reject all meanings of ${acronym}`),
      inQueue && element("a", { href: entryAddress(acronym) }, `Full entry for ${acronym}`),
    ),
  ].flat();
}

// What a list shows of an acronym.
export function gist({ meanings, silences }) {
  if (silences.includes("")) return "no meaning, by decision";
  const standing = meanings.filter((one) => ["approved", "learned", "public", "proposed"].includes(one.state));
  const common = standing.filter((one, place) => !isSetAside(one, place));
  return [...new Set(common.map(({ meaning }) => meaning))].slice(0, 3).join(" · ");
}

const isSetAside = ({ state, share }, place) =>
  state === "rejected" || (share < RARE_SHARE && place >= ({ public: 1, learned: 3 }[state] ?? Infinity));

const part = (title, content) => content && element("div", { class: "part" }, element("h3", {}, title), content);

function meaningRow(meaning, sentences, act) {
  const { state, always, section, share, definitions, variants, context_words: words } = meaning;
  const tags = [
    element("span", { class: `tag ${state}` }, always ? "Always" : STATES[state]),
    meaning.proposed_by && element("span", { class: "tag" }, `by ${meaning.proposed_by}`),
    section && element("span", { class: "tag" }, `in ${section}`),
  ];
  const actions = [
    state !== "approved" && act("Approve", "approve", meaning),
    !["rejected", "guessed"].includes(state) && act("Edit", "edit", meaning),
    state !== "rejected" && act("Reject", "reject", meaning),
    meaning.is_decided && act("Withdraw", "withdraw", meaning),
  ];
  const facts = [
    share > 0 && state !== "rejected" && element("span", {}, bar(share), `${percent(share)} of uses`),
    definitions > 0 && `Defined in ${counted(definitions, "document")}`,
    variants.length > 0 && `Also written ${variants.slice(0, 3).join(", ")}`,
    words.length > 0 && state !== "rejected" && `Seen with ${words.slice(0, 5).join(", ")}`,
  ];
  const source = sentences.find((sentence) => sentence.meaning === meaning.learned_as);
  return element(
    "div",
    { class: "meaning" },
    element("div", { class: "name" }, element("bdi", {}, meaning.meaning), tags),
    element("div", { class: "actions" }, actions),
    description(meaning),
    // What was learned is about all sections, and stands once, beside this.
    !section && list({ class: "facts note" }, facts.filter(Boolean)),
    !section && source && quotation(source),
  );
}

function description({ description: text, url }) {
  const link = /^https?:\/\//i.test(url) ? element("a", { href: url, rel: "noreferrer" }, url) : url;
  return (text || url) && element("p", { class: "description", dir: "auto" }, text, text && url && " ", link);
}
