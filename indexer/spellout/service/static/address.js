// The address says what the page shows, so that it can be shared and Back works:
// #/acronym/SP, #/?q=service+pack, #/review?kind=undefined&q=S&start=50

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
  window.dispatchEvent(new Event("hashchange"));
}
