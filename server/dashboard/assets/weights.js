// What the model makes of each behaviour.

import { fill } from "./dom.js";
import { decimal } from "./format.js";
import { bar } from "./widgets.js";

/** @param {{goal: string, behavior_weights: Record<string, number>}} stats */
export function showWeights({ goal, behavior_weights }) {
  const weights = Object.entries(behavior_weights).sort(
    ([nameA, a], [nameB, b]) => b - a || nameA.localeCompare(nameB),
  );
  const largest = weights[0]?.[1] || 1;
  const aim = goal ? ` Lists aim for “${goal}”.` : "";
  fill("goal", `How much each says about liking an item.${aim}`);
  fill(
    "weights",
    ...weights.map(([name, weight]) => bar(name, decimal(weight), { to: weight / largest })),
  );
}
