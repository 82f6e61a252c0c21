// Small pieces that several panels share.

import { element } from "./dom.js";
import { link } from "./route.js";

/**
 * A horizontal track with one span filled. Places run from 0 to 1.
 * @param {{from?: number, to: number, mark?: number}} places
 */
export function track({ from = 0, to, mark }) {
  /** @type {(name: string, start: number, end: number) => HTMLElement} */
  const part = (name, start, end) => {
    const made = element(name);
    made.style.setProperty("--from", `${100 * start}%`);
    made.style.setProperty("--to", `${100 * end}%`);
    return made;
  };
  const marks = mark === undefined ? [] : [part("div.mark", mark, mark)];
  return element("div.track", part("div.span", from, to), ...marks);
}

/**
 * A row of a `ul.bars`.
 * @param {import("./dom.js").Child} label
 * @param {string} value
 * @param {Parameters<typeof track>[0]} places
 */
export function bar(label, value, places) {
  const caption = element("div.pair", element("span", label), element("span.muted", value));
  return element("li", caption, track(places));
}

/**
 * A link to an item's page.
 * @param {string} tenant
 * @param {string} item
 * @param {string} text
 */
export function itemLink(tenant, item, text) {
  return Object.assign(element("a.clipped", text), { href: link({ tenant, item }) });
}
