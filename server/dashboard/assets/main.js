// Chooses the tenant, polls its statistics, and hands them to the panels.

import { call, Denied } from "./api.js";
import { byId, offer } from "./dom.js";
import { showExamples } from "./examples.js";
import { showExperiments } from "./experiments.js";
import { showItem } from "./item.js";
import { askForKey, onKey } from "./key.js";
import { resetLive, showLive } from "./live.js";
import { resetPlayground, showPlayground } from "./playground.js";
import { go, route } from "./route.js";
import { showTail } from "./tail.js";
import { isLocked, show, showTrouble } from "./view.js";
import { showWeights } from "./weights.js";

const POLL_MS = 1000;
const PANELS = [showLive, showTail, showPlayground, showExperiments, showWeights];

/** On view. Empty while there is none. */
let tenant = "";
let timer = 0;
/** Counts polls, so that one that has been overtaken stops. */
let turn = 0;

/** @param {string[]} tenants A tenant that appears later does not displace the one on view. */
function chooseTenant(tenants) {
  const kept = [tenant, "default"].find((name) => tenants.includes(name));
  const chosen = route().tenant || kept || tenants[0] || "";
  offer("tenant", tenants.includes(chosen) ? tenants : [chosen, ...tenants], chosen);
  byId("tenant-picker").hidden = !chosen;
  if (chosen === tenant) return;
  tenant = chosen;
  document.title = tenant ? `${tenant} · Longtail` : "Longtail";
  byId("panels").hidden = true;
  resetLive();
  resetPlayground(tenant);
}

/** @param {any} stats A GetStatsResponse, or null if there is no tenant. */
function showStats(stats) {
  const hasData =
    stats && ["users", "items", "events", "impressions"].some((name) => stats[name] > 0);
  showExamples(tenant || "default", stats?.scenarios[0]?.scenario);
  show(hasData ? "panels" : "empty");
  if (!hasData) return;
  for (const panel of PANELS) panel(stats);
  showItem(tenant);
}

/** Polls now, and then until the tab is hidden or a key is needed. */
async function poll() {
  clearTimeout(timer);
  const mine = ++turn;
  if (document.hidden) return;
  try {
    const { tenants } = await call("list-tenants");
    if (mine !== turn) return;
    chooseTenant(tenants);
    const stats = tenant ? await call("get-stats", { tenant }) : null;
    if (mine !== turn) return;
    showStats(stats);
  } catch (/** @type {any} */ error) {
    if (mine !== turn) return;
    if (error instanceof Denied) askForKey(error);
    else showTrouble(error);
  }
  timer = setTimeout(() => isLocked() || poll(), POLL_MS);
}

byId("tenant").addEventListener("change", () => go({ tenant: byId("tenant").value }));
window.addEventListener("hashchange", () =>
  route().tenant === tenant ? showItem(tenant) : poll(),
);
document.addEventListener("visibilitychange", poll);
onKey(poll);
poll();
