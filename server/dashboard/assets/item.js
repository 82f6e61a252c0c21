// An item's page, in a dialog that is open while the URL names an item.

import { call, Denied } from "./api.js";
import { lookUp } from "./catalog.js";
import { byId, element, fill, onSubmit } from "./dom.js";
import { count, decimal, roundPercent } from "./format.js";
import { askForKey } from "./key.js";
import { go, link, route } from "./route.js";
import { bar, itemLink } from "./widgets.js";

/** @type {HTMLDialogElement} */
const dialog = byId("item");
/** The link of the page that is open or loading, if any is. */
let wanted = "";

/** @type {(kind: "figures" | "facts", rows: string[][]) => HTMLElement} */
const terms = (kind, rows) =>
  element(
    `dl.${kind}`,
    ...rows.map(([name, value]) => element("div", element("dt", name), element("dd", value))),
  );

/** @type {(heading: string, body: HTMLElement, ifEmpty: string) => HTMLElement} */
function section(heading, body, ifEmpty) {
  body.dataset.empty = ifEmpty;
  return element("section", element("h3", heading), body);
}

/** @param {any} arm An InspectItemResponse.Arm. */
function armFigures(arm) {
  return element(
    "div",
    terms("figures", [
      [`earned in “${arm.scenario}”`, decimal(arm.reward)],
      ["expected in its places", decimal(arm.expected_reward)],
      ["factor, with its uncertainty", `${decimal(arm.factor)} ± ${decimal(arm.uncertainty)}`],
    ]),
  );
}

/** @type {(tenant: string, id: string) => Promise<{title: string, body: HTMLElement[]}>} */
async function describe(tenant, id) {
  const item = await call("inspect-item", { tenant, item_id: id });
  /** @type {{item_id: string, similarity: number}[]} */
  const neighbors = item.neighbors;
  const { title, attributes } = await lookUp(tenant, [
    id,
    ...neighbors.map((each) => each.item_id),
  ]);
  const nearest = neighbors.map(({ item_id, similarity }) =>
    bar(itemLink(tenant, item_id, title(item_id)), decimal(similarity), {
      to: Math.max(0, similarity) / neighbors[0].similarity,
    }),
  );
  const exposure = terms("figures", [
    ["recent showings", count(item.impressions)],
    ["of items are shown no more often", roundPercent(item.exposure_rank)],
  ]);
  /** @type {(values: object, format: (value: any) => string) => HTMLElement} */
  const facts = (values, format) =>
    terms(
      "facts",
      Object.entries(values)
        .map(([name, value]) => [name, format(value)])
        .sort(),
    );
  const columns = element(
    "div.columns",
    section("The same people like", element("ul.bars", ...nearest), "No neighbours yet."),
    element(
      "div",
      section("What people did", facts(item.events, count), "Nothing yet."),
      section("Attributes", facts(attributes(id), String), "None."),
    ),
  );
  const body = [
    element("p.muted", `Item id: ${id}`),
    section("Exposure", exposure, ""),
    section(
      "Reward",
      element("div", ...item.arms.map(armFigures)),
      "No scenario has learned about it yet.",
    ),
    columns,
  ];
  return { title: title(id), body };
}

/** @param {string} tenant Opens, changes or closes the page, as the URL says. */
export async function showItem(tenant) {
  const { item } = route();
  const page = item ? link({ tenant, item }) : "";
  if (page === wanted) return;
  wanted = page;
  if (!item) return dialog.close();
  const { title, body } = await describe(tenant, item).catch((error) => {
    if (error instanceof Denied) {
      wanted = "";
      dialog.close();
      askForKey(error);
    }
    return { title: item, body: [element("p.problem", `Cannot be shown: ${error.message}`)] };
  });
  if (page !== wanted) return;
  fill("item-title", title);
  fill("item-body", ...body);
  if (!dialog.open) dialog.showModal();
  byId("item-close").focus();
}

dialog.addEventListener("close", () => {
  if (wanted) go({ tenant: route().tenant });
});
onSubmit("item-form", () => go({ tenant: byId("tenant").value, item: byId("item-id").value }));
