// Asks for an API key.

import { hasKey, useKey } from "./api.js";
import { byId, fill, onSubmit } from "./dom.js";
import { show } from "./view.js";

/** @param {Error} refusal */
export function askForKey(refusal) {
  show("locked");
  fill("key-problem", hasKey() ? `Refused: ${refusal.message}` : "");
  byId("key").focus();
}

/** @param {() => void} retry Called once a key has been given. */
export function onKey(retry) {
  onSubmit("key-form", () => {
    useKey(byId("key").value.trim());
    byId("key").value = "";
    retry();
  });
}
