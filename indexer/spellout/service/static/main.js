// Shows the view that the address names, and keeps it in step with the session and the glossary.

import { place } from "./address.js";
import { byId, toast } from "./dom.js";
import { showExplanation } from "./explain.js";
import { showHistory } from "./history.js";
import { fillBox, showLookup } from "./lookup.js";
import { showQueue, updateQueue } from "./review.js";
import { refreshStatus } from "./session.js";

async function showPlace() {
  const { view } = place();
  if (byId(view).hidden) toast();
  for (const link of document.querySelectorAll("[data-view]")) {
    const isCurrent = link.dataset.view === view;
    byId(link.dataset.view).hidden = !isCurrent;
    link.ariaCurrent = isCurrent ? "page" : null;
  }
  if (view === "review") return Promise.all([showQueue(), showHistory()]);
  fillBox();
  return showLookup();
}

async function refresh() {
  await refreshStatus();
  const hasRows = byId("queue").children.length > 0;
  if (place().view === "review") await Promise.all([hasRows ? updateQueue() : showQueue(), showHistory()]);
  else await showLookup();
  if (byId("text").value) await showExplanation();
}

window.addEventListener("unhandledrejection", ({ reason }) => toast(reason.message, { fault: true }));
window.addEventListener("hashchange", showPlace);
document.addEventListener("decided", refresh);
document.addEventListener("session", () => (byId(place().view).hidden ? showPlace() : refresh()));

document.addEventListener("keydown", (event) => {
  if (document.querySelector("dialog[open]")) return;
  if (event.key === "Escape") toast();
  if (event.key === "/" && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    byId(place().view === "review" ? "filter" : "query").select();
  }
});

for (const closer of document.querySelectorAll("[data-close]")) {
  closer.addEventListener("click", () => closer.closest("dialog").close());
}

refreshStatus().then(showPlace);
