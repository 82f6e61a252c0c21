// Says in plain words why an item is in a list, from its Explanation.

/** @type {Record<string, string>} */
const SOURCES = {
  history: "From their history",
  neighbors: "Often chosen with their items",
  embedding: "Close to their taste",
  attributes: "Popular among the kinds they like",
  baskets: "Often bought together",
  trending: "Trending now",
  new: "New in the catalogue",
  rarely_shown: "Rarely shown",
  boost: "Matches a boost",
  caller: "Offered by your app",
  catalog: "Among the catalogue’s best for them",
};

const DEEDS = new Map([
  ["view", "They viewed it"],
  ["click", "They clicked it"],
  ["favorite", "They made it a favourite"],
  ["cart", "They put it in their cart"],
  ["purchase", "They bought it before"],
]);

/** An item's own record is worth a mention when it moves the estimate by this share. */
const NOTABLE = 0.15;

/**
 * What most affected an item's place, beyond its estimate.
 * @param {any} item A RecommendedItem.
 * @param {any[]} below Those after it.
 */
function remark({ score, explanation: own }, below) {
  if (own.random) return "drawn at random, to keep learning";
  // Slots go by score + exploration − exposure_price, so one of those two lifted it over these.
  const passed = below.filter((other) => other.score > score && !other.explanation.random);
  if (passed.length > 0) {
    const rival = passed[0].explanation;
    const byPrice = rival.exposure_price - own.exposure_price;
    const byExploration = own.exploration - rival.exploration;
    if (byPrice > Math.max(0, byExploration)) return "lifted for the long tail";
    if (byExploration > 0) return "being tried out";
  }
  if (own.boost < 0) return "resting";
  if (own.arm_correction > NOTABLE * own.shared_reward) return "beats its forecast";
  if (own.arm_correction < -NOTABLE * own.shared_reward) return "misses its forecast";
  return "";
}

/**
 * @param {any[]} items The RecommendedItems of a list that was asked for with `explain`.
 * @param {number} slot
 * @param {any[]} events The user's latest, newest first.
 */
export function reason(items, slot, events) {
  const item = items[slot];
  if (!item.explanation) return "";
  const { source } = item.explanation;
  const latest = source === "history" && events.find(({ item_id }) => item_id === item.item_id);
  const origin = DEEDS.get(latest?.behavior) ?? SOURCES[source] ?? source;
  return [origin, remark(item, items.slice(slot + 1))].filter(Boolean).join(" · ");
}
