// The address says what the page shows, so that it can be shared and Back works:
// #/acronym/SP, #/?q=service+pack, #/review?kind=undefined&q=S&start=50&open=SAN

import { announceChange } from "./dom.js";

export const entryAddress = (acronym) => `#/acronym/${encodeURIComponent(acronym)}`;

export function address(path, parameters) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)).toString();
  return `#/${path}${query && "?"}${query}`;
}

export function place() {
  const [, path, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  const parameters = Object.fromEntries(new URLSearchParams(query));
  if (path === "review") return { ...parameters, view: "review" };
  const [, written] = path.match(/^acronym\/(.+)$/s) ?? [];
  // Unlike decodeURIComponent, this does not throw on an address that was cut short.
  const acronym = written && new URLSearchParams(`=${written.replace(/[+&]/g, encodeURIComponent)}`).get("");
  return { ...parameters, view: "lookup", acronym };
}

// `replace` is for each further letter of a search, which is no step to go back to.
export function go(to, { replace = false } = {}) {
  history[replace || to === location.hash ? "replaceState" : "pushState"](null, "", to);
  announceChange();
}

// Notes a detail of the review in its address, without a step in the browser's history.
export function amendReview(details) {
  const { view, ...parameters } = place();
  if (view === "review") history.replaceState(null, "", address(view, { ...parameters, ...details }));
}

// The rows that stay on this page of the queue although they are decided, so that nothing moves under a finger.
export const keptRows = () => place().kept?.split("\n") ?? [];

export const keepRow = (acronym) => amendReview({ kept: [...new Set([...keptRows(), acronym])].join("\n") });
