// Which of the page's faces is on view, and the state of the connection.

import { byId, fill } from "./dom.js";

/** @type {(state: string, words: string, trouble?: string) => void} */
function setStatus(state, words, trouble = "") {
  byId("status").dataset.state = state;
  fill("status", words);
  byId("trouble").hidden = !trouble;
  fill("trouble", trouble);
  byId("panels").classList.toggle("stale", Boolean(trouble));
}

/** @param {"panels" | "empty" | "locked"} face */
export function show(face) {
  byId("panels").hidden = face !== "panels";
  byId("empty").hidden = face !== "empty";
  byId("key-form").hidden = face !== "locked";
  if (face !== "panels") fill("totals");
  if (face === "locked") setStatus("locked", "Locked");
  else setStatus("live", "Live");
}

export function isLocked() {
  return byId("status").dataset.state === "locked";
}

/** @param {Error} error Why there are no new figures. The last ones stay, dimmed. */
export function showTrouble(error) {
  setStatus("away", "Retrying", `No new figures: ${error.message}. This page keeps trying.`);
}
