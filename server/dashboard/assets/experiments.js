// Each experiment's variants, with their lifts drawn as intervals around zero.

import { byId, element, fill } from "./dom.js";
import { change, counted, decimal, finePercent } from "./format.js";
import { track } from "./widgets.js";

/** @typedef {{value: number, low: number, high: number}} Lift */

/** @type {{name: string, lift: string, value: (variant: any) => string}[]} */
const MEASURES = [
  { name: "Click rate", lift: "click_lift", value: (variant) => finePercent(variant.click_rate) },
  { name: "Goal rate", lift: "goal_lift", value: (variant) => finePercent(variant.goal_rate) },
  {
    name: "Revenue a list",
    lift: "revenue_lift",
    value: (variant) => decimal(variant.revenue / variant.decisions),
  },
];

/**
 * @param {Lift | undefined} lift
 * @param {number} reach The lift at each end of the track.
 */
function interval(lift, reach) {
  if (!lift) return element("small", "Too few results to compare");
  const verdict = lift.low > 0 ? "better" : lift.high < 0 ? "worse" : "unclear";
  /** @param {number} value */
  const place = (value) => 0.5 + value / (2 * reach);
  return element(
    `div.lift.${verdict}`,
    track({ from: place(lift.low), to: place(lift.high), mark: place(0) }),
    element("small", element("strong", `${change(lift.value)}, ${verdict}`)),
    element("small", `${change(lift.low)} to ${change(lift.high)}`),
  );
}

/** @param {{scenario: string, variants: any[]}} stats A ScenarioStats. */
function experiment({ scenario, variants }) {
  const lifts = variants.flatMap((variant) => MEASURES.flatMap(({ lift }) => variant[lift] ?? []));
  const reach = Math.max(0.01, ...lifts.flatMap(({ low, high }) => [-low, high]));
  const rows = variants.map((variant, index) => {
    const isControl = index === 0;
    const heading = element(
      "div",
      element("strong", variant.name),
      ...(isControl ? [" ", element("span.tag", "control")] : []),
      element("small", `${counted(variant.decisions, "list")} · Gini ${decimal(variant.gini)}`),
    );
    const cells = MEASURES.map(({ name, lift, value }) =>
      element(
        "div",
        element("div.pair", element("span.muted", name), element("strong", value(variant))),
        isControl ? "" : interval(variant[lift], reach),
      ),
    );
    return element("div.variant", heading, ...cells);
  });
  return element("div", element("h3", `Scenario “${scenario}”`), ...rows);
}

/** @param {{scenarios: any[]}} stats A GetStatsResponse. */
export function showExperiments({ scenarios }) {
  const running = scenarios.filter(({ variants }) => variants.length > 0);
  byId("no-experiments").hidden = running.length > 0;
  fill("experiments", ...running.map(experiment));
}
