// The dialog through which every decision goes. It shows the effect first, and saves only what it showed.

import { newestOnly } from "./api.js";
import { afterTyping, announce, button, byId, counted, element, list, note, shown, toast } from "./dom.js";
import { undoButton } from "./history.js";
import { noSentences, quotation } from "./quotations.js";
import { curate, signIn, status } from "./session.js";

const CONFLICT = 409;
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
    "It goes back to what was learned from your documents.",
  ],
};

export async function decide(action, article, subject = {}) {
  const opener = document.activeElement;
  if (!(await signIn()) || dialog.open) return;
  const { meaning = "", section = "" } = subject;
  const [title, verb, consequence] = WORDING[action](article.acronym, meaning);
  const fault = element("p", { class: "fault", role: "alert" });
  const conflict = element("p", { class: "notice", role: "alert", hidden: true });
  const effect = element("div", { class: "effect", "aria-live": "polite" });
  const save = element("button", { class: consequence ? "primary grave" : "primary", disabled: true }, verb);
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

  function proposal() {
    const typed = Object.fromEntries(new FormData(form));
    const whole = { action, acronym: article.acronym, meaning, was: meaning, section, ...typed };
    return { ...whole, always: typed.always === "yes", seen: seen.get(whole.acronym) };
  }

  async function showEffect() {
    const asked = proposal();
    try {
      const answer = form.checkValidity() && (await preview(asked));
      if (JSON.stringify(asked) !== JSON.stringify(proposal()) || answer === null) return;
      fault.replaceChildren();
      effect.replaceChildren(...(answer ? effects(answer, consequence) : []).filter(Boolean));
      if (answer) seen.set(asked.acronym, answer.revision);
      save.disabled = !answer;
    } catch (refusal) {
      await refused(refusal, asked);
    }
  }

  async function refused(refusal, asked) {
    if (refusal.status !== CONFLICT) {
      fault.textContent = refusal.message;
      save.disabled = refusal.status === 400;
      return;
    }
    save.disabled = true;
    conflict.textContent = refusal.message;
    conflict.hidden = false;
    cancel.focus();
    seen.delete(asked.acronym);
    await showEffect();
  }

  let isSaving = false;
  afterTyping(form, showEffect);
  form.addEventListener("input", () => (save.disabled = true));
  // A key that is held down must not both open the dialog and answer it.
  form.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (isSaving) return;
    isSaving = true;
    const asked = proposal();
    try {
      const { change } = await curate("decide", asked);
      dialog.close();
      toast(change ? `${change.sentences[0]}.` : "The glossary says that already.", {
        action: change ? undoButton(change) : undefined,
      });
      announce("decided");
    } catch (refusal) {
      await refused(refusal, asked);
    }
    isSaving = false;
  });

  dialog.replaceChildren(form);
  const closed = shown(dialog);
  showEffect();
  await closed;
  // Signing in redraws the page, and with it the button that focus would go back to.
  if (!opener.isConnected) heading(article.acronym)?.focus();
  if (!conflict.hidden) announce("decided");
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
