// Turns the counters of successive GetStats answers into recent rates.

/** Rates are taken over this many answers. */
const WINDOW = 5;
/** A difference over a longer time, as after the tab was hidden, says little about now. */
const MAX_GAP_SECONDS = 30;

/**
 * @typedef {object} Counters Totals, or the differences between two sets of them.
 * @property {number} seconds
 * @property {number} lists
 * @property {number} events
 * @property {number} impressions
 * @property {number} rewarded
 * @property {number[]} latencies Calls in each bucket.
 *
 * @typedef {{lists: number, events: number, clickRate: number, p50: number, p99: number}} Rates
 */

/** @type {(numbers: number[]) => number} */
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

/** @type {(a: Counters, b: Counters, operation: (a: number, b: number) => number) => Counters} */
const combine = (a, b, operation) => ({
  seconds: operation(a.seconds, b.seconds),
  lists: operation(a.lists, b.lists),
  events: operation(a.events, b.events),
  impressions: operation(a.impressions, b.impressions),
  rewarded: operation(a.rewarded, b.rewarded),
  latencies: a.latencies.map((calls, bucket) => operation(calls, b.latencies[bucket] ?? 0)),
});

/**
 * Interpolates within a bucket. The last bucket has no upper bound, so it gives its lower one.
 * @param {number[]} bounds
 * @param {number[]} counts
 * @param {number} share
 */
function quantile(bounds, counts, share) {
  let rank = share * sum(counts);
  for (const [bucket, calls] of counts.entries()) {
    if (calls > 0 && rank <= calls) {
      const low = bounds[bucket - 1] ?? 0;
      return low + (((bounds[bucket] ?? low) - low) * rank) / calls;
    }
    rank -= calls;
  }
  return NaN;
}

/** Follows one tenant. Replicas may answer in turn, so each is compared only with itself. */
export class RateMeter {
  /** @type {Map<string, Counters>} By server id. */
  #latest = new Map();
  /** @type {Counters[]} */
  #steps = [];

  /**
   * @param {any} stats A GetStatsResponse.
   * @param {number} seconds When it came.
   * @returns {Rates} NaN for whatever cannot be known yet.
   */
  read(stats, seconds) {
    const now = {
      seconds,
      lists: sum(stats.scenarios.map((/** @type {any} */ each) => Number(each.decisions))),
      events: Number(stats.events),
      impressions: Number(stats.impressions),
      rewarded: Number(stats.rewarded_impressions),
      latencies: stats.server.latency_counts.map(Number),
    };
    for (const [id, old] of this.#latest) {
      if (seconds - old.seconds > MAX_GAP_SECONDS) this.#latest.delete(id);
    }
    if (this.#latest.size === 0) this.#steps = [];
    const before = this.#latest.get(stats.server.id);
    this.#latest.set(stats.server.id, now);
    if (before) {
      // Counters fall when a tenant is deleted and its name is used again.
      const step = combine(now, before, (a, b) => Math.max(0, a - b));
      this.#steps = [...this.#steps, step].slice(-WINDOW);
    }

    const zero = combine(now, now, () => 0);
    const recent = this.#steps.reduce((total, step) => combine(total, step, (a, b) => a + b), zero);
    const bounds = stats.server.latency_bounds_seconds;
    return {
      lists: recent.lists / recent.seconds,
      events: recent.events / recent.seconds,
      // A reward may be for a showing from before the window.
      clickRate: recent.impressions ? Math.min(1, recent.rewarded / recent.impressions) : NaN,
      p50: quantile(bounds, recent.latencies, 0.5),
      p99: quantile(bounds, recent.latencies, 0.99),
    };
  }
}
