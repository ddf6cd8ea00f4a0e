// Calls to the annotator.

import { announceChange, button, element, redraw } from "./dom.js";

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export async function send(name, message, token) {
  const headers = { "Content-Type": "application/json" };
  if (token) headers.Authorization = `Bearer ${token}`;
  let response, answer;
  try {
    response = await fetch(`page/${name}`, { method: "POST", headers, body: JSON.stringify(message) });
    answer = await response.json();
  } catch {
    throw new Refusal(0, "The annotator does not answer; check that spellout serve is running, and try again.");
  }
  if (!response.ok) throw new Refusal(response.status, answer.error);
  return answer;
}

// Answers can arrive out of order. The function that this returns gives null for one that was overtaken.
export function newestOnly(call) {
  let latest = 0;
  return async (...given) => {
    const turn = ++latest;
    try {
      const answer = await call(...given);
      return turn === latest ? answer : null;
    } catch (refusal) {
      if (turn === latest) throw refusal;
      return null;
    }
  };
}

// A part of the screen that shows only the latest answer. Where that fails, the cause takes the old one's place.
export function screenPart(container, load, show) {
  const newest = newestOnly(load);
  return async () => {
    try {
      const answer = await newest();
      if (answer) show(answer);
    } catch (refusal) {
      if (!(refusal instanceof Refusal)) throw refusal;
      const cause = element("span", {}, refusal.message);
      redraw(container, [element("p", { class: "notice", role: "alert" }, cause, button({}, announceChange, "Try again"))]);
    }
  };
}
