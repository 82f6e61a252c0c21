// Items' titles and attributes.

import { call } from "./api.js";

const TITLE_ATTRIBUTES = ["title", "name", "description"];

/** @param {Record<string, unknown>} attributes */
function findTitle(attributes) {
  const named = new Map(
    Object.entries(attributes).map(([key, value]) => [key.toLowerCase(), value]),
  );
  return TITLE_ATTRIBUTES.map((name) => String(named.get(name) ?? "").trim()).find(Boolean);
}

/**
 * Fetches some items. One that is not in the catalogue has no attributes, and its id as its title.
 * @param {string} tenant
 * @param {string[]} ids
 */
export async function lookUp(tenant, ids) {
  /** @type {{items: any[]}} */
  const { items } = await call("get-items", { tenant, item_ids: [...new Set(ids)] });
  const found = new Map(items.map((item) => [item.item_id, item.attributes]));
  /** @type {(id: string) => Record<string, unknown>} */
  const attributes = (id) => found.get(id) ?? {};
  return { attributes, title: (/** @type {string} */ id) => findTitle(attributes(id)) ?? id };
}
