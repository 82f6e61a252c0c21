// Draws the playground's list, and how it differs from the one before.

import { byId, element, fill } from "./dom.js";
import { reason } from "./reasons.js";
import { itemLink } from "./widgets.js";

/** @type {(slot: number, was: number) => HTMLElement | string} */
function movement(slot, was) {
  if (was < 0) return element("span.tag.good", "new");
  if (was > slot) return element("span.tag.good", `up ${was - slot}`);
  return was < slot ? element("span.tag", `down ${slot - was}`) : "";
}

/** @type {(row: HTMLElement, fromTop: number | undefined) => void} */
function slideIn(row, fromTop) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const frames =
    fromTop === undefined
      ? { opacity: [0, 1] }
      : { transform: [`translateY(${fromTop - row.offsetTop}px)`, "none"] };
  row.animate(frames, { duration: 450, easing: "ease-in-out" });
}

/**
 * @param {object} list
 * @param {string} list.tenant
 * @param {any[]} list.items RecommendedItems.
 * @param {any[]} list.events The user's latest.
 * @param {(id: string) => string} list.title
 * @param {(id: string) => void} list.onPick
 * @param {string} [list.sent] The behaviour that led from the list on view to this one, if any did.
 */
export function showList({ tenant, items, events, title, onPick, sent }) {
  /** @type {HTMLElement[]} */
  const oldRows = [...byId("list").children];
  const oldTops = oldRows.map((row) => row.offsetTop);
  const focused = oldRows.findIndex((row) => row.contains(document.activeElement));
  const oldSlots = items.map(({ item_id }, slot) =>
    sent ? oldRows.findIndex((row) => row.dataset.item === item_id) : slot,
  );

  const rows = items.map(({ item_id: id }, slot) => {
    const button = element(
      "button",
      element("span.rank", String(slot + 1)),
      element(
        "span.name",
        element("span.clipped", title(id)),
        element("small", reason(items, slot, events)),
      ),
      movement(slot, oldSlots[slot]),
    );
    button.addEventListener("click", () => onPick(id));
    const details = itemLink(tenant, id, "Details");
    details.setAttribute("aria-label", `Details of ${title(id)}`);
    const row = element(oldSlots[slot] < 0 ? "li.new" : "li", button, details);
    row.dataset.item = id;
    return row;
  });
  byId("list").replaceChildren(...rows);
  rows[focused]?.querySelector("button")?.focus({ preventScroll: true });

  const fresh = oldSlots.filter((was) => was < 0).length;
  const moved = oldSlots.filter((was, slot) => was !== slot).length - fresh;
  fill("outcome", sent ? `after the ${sent}: ${fresh} new, ${moved} moved` : "");
  if (sent) rows.forEach((row, slot) => slideIn(row, oldTops[oldSlots[slot]]));
}
