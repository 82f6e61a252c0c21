// Shows one user's history and list, and sends feedback in their name.

import { call, Denied } from "./api.js";
import { lookUp } from "./catalog.js";
import { byId, element, fill, offer, onSubmit } from "./dom.js";
import { age } from "./format.js";
import { askForKey } from "./key.js";
import { showList } from "./list.js";
import { itemLink } from "./widgets.js";

const STRONG_BEHAVIORS = ["favorite", "cart", "purchase"];

let tenant = "";
/** Whose list is on view, if anyone's. */
let user = "";
/** @type {boolean | undefined} Whether the tenant had histories when a user was last drawn. */
let hadHistories;
/** Counts actions, so that a slow answer cannot replace a later one's. */
let turn = 0;

const isBusy = () => byId("list").ariaBusy === "true";

/** @param {(isLatest: () => boolean) => Promise<void>} action */
async function act(action) {
  const mine = ++turn;
  const isLatest = () => mine === turn;
  byId("list").ariaBusy = "true";
  let problem = "";
  try {
    await action(isLatest);
  } catch (/** @type {any} */ error) {
    if (error instanceof Denied) askForKey(error);
    else problem = `That failed: ${error.message}`;
  }
  if (!isLatest()) return;
  fill("playground-problem", problem);
  byId("list").ariaBusy = "false";
}

/** @type {(event: any, title: string) => HTMLElement} */
function historyRow({ item_id, behavior, time }, title) {
  const tag = element(STRONG_BEHAVIORS.includes(behavior) ? "span.tag.good" : "span.tag", behavior);
  return element("li", itemLink(tenant, item_id, title), tag, element("small", age(time)));
}

/**
 * @param {string} wanted A user's id, or nothing for one drawn at random.
 * @param {() => boolean} isLatest
 * @param {{behavior: string, sync_token: string}} [sent] Feedback that the list must reflect.
 */
async function load(wanted, isLatest, sent) {
  const field = byId("user");
  const typed = field.value;
  const { user_id, events } = await call("inspect-user", { tenant, user_id: wanted });
  const id = wanted || user_id;
  const { items, warnings } = await call("recommend", {
    tenant,
    user_id: id,
    scenario: byId("scenario").value,
    dry_run: true,
    explain: true,
    sync_token: sent?.sync_token,
  });
  const { title } = await lookUp(
    tenant,
    [...events, ...items].map((each) => each.item_id),
  );
  if (!isLatest()) return;
  user = id;
  if (field.value === typed && typed !== id) {
    field.value = id;
    // What the reader is about to type must replace it, and not be added to it.
    if (document.activeElement === field) field.select();
  }
  fill(
    "history",
    ...events.map((/** @type {any} */ each) => historyRow(each, title(each.item_id))),
  );
  byId("history").scrollTop = 0;
  fill("playground-warnings", warnings.join(" "));
  showList({ tenant, items, events, title, onPick: pick, sent: sent?.behavior });
}

/** @param {string} wanted */
const visit = (wanted) => act((isLatest) => load(wanted, isLatest));

/** @param {string} item_id */
function pick(item_id) {
  if (isBusy()) return;
  const behavior = byId("behavior").value;
  act(async (isLatest) => {
    if (!user) throw new Error("choose a user first");
    const answer = await call("feedback", {
      tenant,
      events: [{ user_id: user, item_id, behavior }],
    });
    if (answer.rejected.length > 0) throw new Error(answer.rejected[0].reason);
    if (isLatest()) await load(user, isLatest, { behavior, sync_token: answer.sync_token });
  });
}

/** @param {string} name The tenant to play in from now on. */
export function resetPlayground(name) {
  tenant = name;
  user = byId("user").value = "";
  hadHistories = undefined;
  turn++;
  byId("list").ariaBusy = "false";
  for (const id of ["history", "list", "outcome", "scenario"]) fill(id);
  for (const id of ["playground-problem", "playground-warnings"]) fill(id);
}

/** @param {{users: string, events: string, scenarios: any[]}} stats A GetStatsResponse. */
export function showPlayground({ users, events, scenarios }) {
  const names = scenarios.length ? scenarios.map(({ scenario }) => scenario) : ["default"];
  offer(
    "scenario",
    names,
    [byId("scenario").value, "default"].find((name) => names.includes(name)) ?? names[0],
  );
  // Until the reader chooses someone: an anonymous visitor, and then a user once there is one.
  const hasHistories = Number(users) > 0 && Number(events) > 0;
  if (user || byId("user").value || isBusy() || hasHistories === hadHistories) return;
  hadHistories = hasHistories;
  visit("");
}

onSubmit("user-form", () => visit(byId("user").value));
byId("random-user").addEventListener("click", () => visit(""));
byId("scenario").addEventListener("change", () => visit(user));
