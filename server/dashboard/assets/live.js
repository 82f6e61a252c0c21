// The top of the page: totals, advice, traffic, latency, click rate and learning.

import { Trend } from "./charts.js";
import { byId, element, fill } from "./dom.js";
import { brief, count, counted, duration, finePercent, roundPercent } from "./format.js";
import { RateMeter } from "./rates.js";

const traffic = new Trend("traffic-chart", brief);
const latency = new Trend("latency-chart", duration);
const clicks = new Trend("click-chart", roundPercent);
let meter = new RateMeter();

/** @param {string} words With commands between backticks. */
function adviceRow(words) {
  return element(
    "li",
    ...words.split("`").map((part, n) => (n % 2 ? element("code", part) : part)),
  );
}

export function resetLive() {
  meter = new RateMeter();
  for (const trend of [traffic, latency, clicks]) trend.clear();
}

/** @param {any} stats A GetStatsResponse. */
export function showLive(stats) {
  const seconds = performance.now() / 1000;
  const rates = meter.read(stats, seconds);
  traffic.add(seconds, [rates.lists, rates.events]);
  latency.add(seconds, [rates.p50, rates.p99]);
  clicks.add(seconds, [rates.clickRate]);

  const totals = ["user", "item", "event"].map((noun) => counted(stats[`${noun}s`], noun));
  fill("totals", totals.join(" · "));
  fill("lists-rate", brief(rates.lists));
  fill("events-rate", brief(rates.events));
  fill("p50", duration(rates.p50));
  fill("p99", duration(rates.p99));
  fill("click-rate", finePercent(rates.clickRate));
  fill("overall-click-rate", finePercent(stats.rewarded_impressions / stats.impressions));
  fill("lag", duration(stats.learning_lag_seconds));
  fill("unmatched", count(stats.unmatched_rewards));
  fill("dropped", count(stats.dropped_decisions));
  fill("failed", count(stats.server.failed_calls));

  byId("advice-panel").hidden = stats.advice.length === 0;
  fill("advice", ...stats.advice.map(adviceRow));
}
