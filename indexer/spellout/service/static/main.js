// Draws the whole screen from the address and the annotator's answers. No part of it is kept from before.

import { place } from "./address.js";
import { Refusal } from "./api.js";
import { byId, toast } from "./dom.js";
import { showExplanation } from "./explain.js";
import { showHistory } from "./history.js";
import { fillBox, showLookup } from "./lookup.js";
import { fillFilters, showQueue } from "./review.js";

async function draw() {
  const { view } = place();
  if (byId(view).hidden) toast();
  for (const link of document.querySelectorAll("[data-view]")) {
    const isCurrent = link.dataset.view === view;
    byId(link.dataset.view).hidden = !isCurrent;
    link.ariaCurrent = isCurrent ? "page" : null;
  }
  await Promise.all(view === "review" ? [showQueue(), showHistory()] : [showLookup(), showExplanation()]);
}

// By a link or by Back. Typing changes the address too, but must neither scroll nor be overwritten.
async function arrive() {
  fillBox();
  fillFilters();
  scrollTo(0, 0);
  const isFromText = byId("explained").contains(document.activeElement);
  await draw();
  if (isFromText) document.querySelector("#found h2")?.focus();
  if (place().open) document.querySelector(".row[open]")?.scrollIntoView({ block: "nearest" });
}

window.addEventListener("hashchange", arrive);
document.addEventListener("changed", draw);
// A link to the present address is no change to the browser.
document.addEventListener("click", ({ target }) => target.closest("a")?.href === location.href && arrive());

window.addEventListener("unhandledrejection", (event) => {
  toast(event.reason.message, { fault: true });
  if (event.reason instanceof Refusal) event.preventDefault();
});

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

arrive();
