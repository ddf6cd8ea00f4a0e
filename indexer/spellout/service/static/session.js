// Who is at the page. A call that lacks the right token waits for it, and then goes through.

import { Refusal, send } from "./api.js";
import { announceChange, byId, shown } from "./dom.js";

const TOKEN = "spellout-token";
const NAME = "spellout-name";
const dialog = byId("sign-in");
let needsCurator = false;

export const status = {};

const heldToken = () => sessionStorage.getItem(TOKEN);

export async function read(name, message = {}) {
  for (;;) {
    const token = heldToken();
    try {
      return withStatus(await send(name, message, token));
    } catch (refusal) {
      if (refusal.status !== 401) throw refusal;
      if (token !== heldToken()) continue;
      if (token) forget();
      else if (!(await askForToken("Reading this glossary needs a token."))) throw new Refusal(401, "Sign in to read.");
    }
  }
}

export async function curate(name, message = {}) {
  for (;;) {
    try {
      return await send(name, { ...message, by: sessionStorage.getItem(NAME) ?? "" }, heldToken());
    } catch (refusal) {
      if (refusal.status !== 401) throw refusal;
      const reason = "The annotator no longer takes your token. Enter the new one; what you typed is kept.";
      if (!(await askForToken(reason, true))) throw new Refusal(401, "Sign in to save this.");
    }
  }
}

// Resolves to whether a curator is signed in now.
export async function signIn() {
  if (status.is_curator) return true;
  await read("status");
  if (status.is_curator) return true;
  if (status.has_curators) return askForToken("Changes need the curators' token, SPELLOUT_CURATOR_TOKEN.", true);
  await shown(byId("read-only"));
  return false;
}

// Every answer says whom it was made for, so that a screen never mixes two roles.
function withStatus(answer) {
  show(answer.status);
  return answer;
}

function show(fresh) {
  Object.assign(status, fresh);
  byId("session").textContent = heldToken() ? "Sign out" : "Sign in";
  byId("model").textContent = status.model ? `Model ${status.model}` : "";
  byId("problem").textContent = status.problem ?? "";
  byId("problem").hidden = !status.problem;
}

function forget() {
  sessionStorage.removeItem(TOKEN);
  show({ is_curator: false });
}

async function askForToken(reason, curatorOnly = false) {
  if (!dialog.open) {
    needsCurator = curatorOnly;
    byId("sign-in-form").reset();
    byId("name").value = sessionStorage.getItem(NAME) ?? "";
    byId("sign-in-reason").textContent = `${reason} This tab keeps it until you close it.`;
    byId("sign-in-fault").replaceChildren();
  }
  return (await shown(dialog)) === "signed in";
}

byId("sign-in-form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const token = byId("token").value.trim();
  try {
    const { status: fresh } = await send("status", {}, token);
    if (needsCurator && !fresh.is_curator) throw new Refusal(403, "That token only reads; enter the curators'.");
    const hasNewRole = fresh.is_curator !== status.is_curator;
    sessionStorage.setItem(TOKEN, token);
    sessionStorage.setItem(NAME, byId("name").value.trim());
    show(fresh);
    dialog.close("signed in");
    if (hasNewRole) announceChange();
  } catch (refusal) {
    byId("sign-in-fault").textContent = refusal.status === 401 ? "That is not the token." : refusal.message;
    byId("token").select();
  }
});

byId("session").addEventListener("click", () => {
  if (!heldToken()) return signIn();
  // Reloading leaves nothing in the page that only a curator may see.
  sessionStorage.removeItem(TOKEN);
  location.reload();
});
