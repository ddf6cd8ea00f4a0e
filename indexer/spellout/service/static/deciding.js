// The dialog through which every decision goes. It shows the effect as the curator types.

import { keepRow } from "./address.js";
import { newestOnly } from "./api.js";
import { afterTyping, announceChange, button, byId, counted, element, list, note, shown, toast } from "./dom.js";
import { undoButton } from "./history.js";
import { noSentences, quotation } from "./quotations.js";
import { curate, signIn, status } from "./session.js";

const INVALID = 400;
const TEXT_FIELDS = { meaning: "wording", description: "description", url: "link" };
const dialog = byId("deciding");

// For each action: the dialog's title, its button, and what it does in plain words.
const WORDING = {
  add: (acronym) => [acronym ? `Add a meaning of ${acronym}` : "Add an acronym", "Add"],
  approve: (acronym, meaning) => [`Approve ${acronym}: ${meaning}`, "Approve"],
  edit: (acronym, meaning) => [`Edit ${acronym}: ${meaning}`, "Save"],
  reject: (acronym, meaning) => [
    `Reject ${acronym}: ${meaning}?`,
    "Reject",
    `${acronym} will never get this meaning, even where a document defines it.`,
  ],
  silence: (acronym) => [
    `Reject all meanings of ${acronym}?`,
    "Reject all",
    `${acronym} will get no meaning anywhere, which is right if it is no acronym. ` +
      "Descriptions and links are kept, and you can undo this.",
  ],
  withdraw: (acronym, meaning) => [
    `Withdraw the decision on ${acronym}${meaning && `: ${meaning}`}?`,
    "Withdraw",
    meaning
      ? "It goes back to what was learned from your documents."
      : "Its meanings come back as they were before, the approved ones too.",
  ],
};

export async function decide(action, article, subject = {}) {
  const opener = document.activeElement;
  if (!(await signIn()) || dialog.open) return;
  let { meaning = "" } = subject;
  const { section = "" } = subject;
  const [title, verb, consequence] = WORDING[action](article.acronym, meaning);
  const fault = element("p", { class: "fault", role: "alert" });
  const conflict = element("p", { class: "notice", role: "alert", hidden: true });
  const effect = element("div", { class: "effect", "aria-live": "polite" });
  const save = element("button", { class: consequence ? "primary grave" : "primary" }, verb);
  const cancel = button({ autofocus: Boolean(consequence) }, () => dialog.close(), "Cancel");
  // A new form each time, so that nothing typed for one acronym is offered for the next.
  const form = element(
    "form",
    {},
    element("h2", { id: "deciding-title" }, title),
    conflict,
    consequence && element("p", {}, consequence),
    fields(action, article, subject),
    effect,
    fault,
    element("div", { class: "actions" }, cancel, save),
  );
  const seen = new Map([[article.acronym, article.revision]]);
  const preview = newestOnly((message) => curate("preview", message));
  let isSaving = false;

  function proposal() {
    const typed = Object.fromEntries(new FormData(form));
    const whole = { action, acronym: article.acronym, meaning, was: meaning, section, ...typed };
    const cleared = ["description", "url"].filter((name) => form.elements[name]?.defaultValue && !typed[name].trim());
    return { ...whole, always: typed.always === "yes", cleared, seen: seen.get(whole.acronym) };
  }

  async function showEffect() {
    const asked = proposal();
    const isCurrent = () => form.isConnected && !isSaving && JSON.stringify(asked) === JSON.stringify(proposal());
    try {
      const answer = form.checkValidity() && (await preview(asked));
      if (answer === null || !isCurrent()) return;
      if (answer.conflict) return catchUp(answer);
      fault.replaceChildren();
      effect.replaceChildren(...(answer ? effects(answer, consequence) : []).filter(Boolean));
      if (answer && !asked.seen) seen.set(asked.acronym, answer.revision);
    } catch (refusal) {
      if (isCurrent()) refused(refusal);
    }
  }

  function refused(refusal) {
    fault.textContent = refusal.message;
    save.disabled = refusal.status === INVALID;
  }

  // Someone else has changed the acronym. The focus stays, since the curator may be typing.
  function catchUp({ conflict: message, article: fresh }) {
    const isSame = (one) => one.meaning === meaning || (one.learned_as && one.learned_as === subject.learned_as);
    const theirs = fresh.meanings.find((one) => one.section === section && isSame(one));
    meaning = theirs?.meaning ?? meaning;
    conflict.textContent = [message, ...(theirs ? merged(form, theirs) : [])].join(" ");
    conflict.hidden = false;
    seen.set(proposal().acronym, fresh.revision);
    return showEffect();
  }

  afterTyping(form, showEffect);
  form.addEventListener("input", () => (save.disabled = false));
  // A key that is held down must not both open the dialog and answer it.
  form.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (isSaving) return;
    isSaving = true;
    const answer = await curate("decide", proposal()).catch(refused);
    if (!answer || answer.conflict) {
      isSaving = false;
      return answer && catchUp(answer);
    }
    const { change } = answer;
    dialog.close();
    toast(change ? `${change.sentences[0]}.` : "The glossary says that already.", {
      action: change ? undoButton(change) : undefined,
    });
    keepRow(article.acronym);
    announceChange();
  });

  dialog.replaceChildren(form);
  const closed = shown(dialog);
  showEffect();
  await closed;
  // Signing in redraws the page, and with it the button that focus would go back to.
  if (!opener.isConnected) heading(article.acronym)?.focus();
  if (!conflict.hidden) announceChange();
}

// What the curator has left alone follows the other's change. Returns a sentence for each field that both changed.
function merged(form, theirs) {
  const clashes = [];
  for (const [name, label] of Object.entries(TEXT_FIELDS)) {
    const input = form.elements[name];
    if (!input || input.defaultValue === theirs[name]) continue;
    if (input.value === input.defaultValue) input.value = theirs[name];
    else clashes.push(`Their ${label} is “${theirs[name]}”, and saving replaces it with yours.`);
    input.defaultValue = theirs[name];
    input.closest("details")?.setAttribute("open", "");
  }
  const choices = [...form.querySelectorAll("[name=always]")];
  const isUntouched = choices.every((choice) => choice.checked === choice.defaultChecked);
  for (const choice of isUntouched ? choices : []) {
    choice.checked = choice.defaultChecked = Boolean(choice.value) === theirs.always;
  }
  return clashes;
}

const heading = (acronym) =>
  document.querySelector(`.view:not([hidden]) :is([data-acronym="${CSS.escape(acronym)}"] summary, .entry h2)`);

function fields(action, { acronym, sentences }, subject) {
  const input = (label, name, value, attributes = {}) =>
    element("label", {}, label, element("input", { name, value, dir: "auto", autocomplete: "off", ...attributes }));
  const sections = [...new Set(sentences.map((sentence) => sentence.section))].filter(Boolean);
  const section = status.section_field &&
    !["edit", "withdraw"].includes(action) && [
      input(`Only where ${status.section_field} is (leave empty for everywhere)`, "section", subject.section, {
        list: "sections",
      }),
      element("datalist", { id: "sections" }, sections.map((value) => element("option", { value }))),
    ];
  if (!["add", "approve", "edit"].includes(action)) return section;
  const choice = (value, checked, label, remark) =>
    element(
      "label",
      { class: "choice" },
      element("input", { type: "radio", name: "always", value, checked }),
      element("span", {}, element("b", {}, label), element("span", { class: "note" }, remark)),
    );
  return [
    !acronym && input("Acronym", "acronym", "", { required: true, maxlength: 40 }),
    action !== "approve" && input("Meaning", "meaning", subject.meaning, { required: true, maxlength: 300 }),
    !(action === "edit" && subject.state === "draft") &&
      element(
        "fieldset",
        {},
        element("legend", { class: "unseen" }, "When it applies"),
        choice("", !subject.always, "One meaning among others", "Unless the text points to another."),
        choice("yes", Boolean(subject.always), "Always this meaning", "Unless a document defines another."),
      ),
    element(
      "details",
      { open: action === "edit" || Boolean(subject.section) },
      element("summary", {}, section ? "Description, link and section" : "Description and link"),
      input("Description; its words help to tell this meaning from others", "description", subject.description),
      input("Link", "url", subject.url),
      section,
    ),
  ].flat();
}

function effects({ change, examples }, isRemoval) {
  const changed = examples.filter(({ before, after }) => before !== after);
  const others = change?.sentences.length > 1 && change.sentences;
  const answer = (meaning) => element("bdi", {}, meaning ?? "unresolved");
  const example = ({ sentence, before, after }) =>
    element(
      "div",
      {},
      quotation(sentence),
      before === after
        ? note("Stays ", answer(after))
        : element("p", { class: isRemoval ? "shift grave" : "shift" }, "Was ", answer(before), ", becomes ", element("b", {}, answer(after))),
    );
  return [
    !change && note("The glossary says that already."),
    others && list({ class: "note", "aria-label": "Decisions that change" }, others),
    examples.length > 0
      ? element("h3", {}, `Changes ${changed.length} of ${counted(examples.length, "stored sentence")}, each read alone`)
      : noSentences() || note("No stored sentence has this acronym, so there is no effect to show."),
    list(
      { class: "quotations", tabindex: 0, "aria-label": "Effect on sentences" },
      [...changed, ...examples.filter((one) => !changed.includes(one))].map(example),
    ),
  ];
}
