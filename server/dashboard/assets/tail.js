// The long tail: how evenly items are shown, and what that costs.

import { Lorenz } from "./charts.js";
import { fill } from "./dom.js";
import { decimal, percent, roundPercent } from "./format.js";
import { bar } from "./widgets.js";

const lorenz = new Lorenz("lorenz");

/** @param {any} stats A ScenarioStats. */
function budgetRow({ scenario, settings, cost }) {
  const { budget, policy } = settings;
  if (policy && policy !== "longtail") return bar(scenario, `no budget under ${policy}`, { to: 0 });
  if (settings.experiment?.variants.length) {
    return bar(scenario, `budget ${percent(budget)}, in an experiment`, { to: 0 });
  }
  const scale = 1.25 * Math.max(budget, cost, 0.001);
  const places = { to: Math.max(0, cost) / scale, mark: budget / scale };
  return bar(scenario, `cost ${percent(cost)}, budget ${percent(budget)}`, places);
}

/** @param {number[]} curve */
function summary(curve) {
  if (curve.length === 0) return "The curve appears with the first list.";
  const rest = curve[Math.round(0.8 * (curve.length - 1))];
  return `The least shown 80% of items get ${roundPercent(rest)} of exposure.`;
}

/** @param {any} stats A GetStatsResponse. */
export function showTail(stats) {
  lorenz.draw(stats.lorenz);
  fill("gini", decimal(stats.lorenz.length ? stats.gini : NaN));
  fill("coverage", percent(stats.coverage));
  fill("tail-summary", summary(stats.lorenz));
  fill("budgets", ...stats.scenarios.map(budgetRow));
}
