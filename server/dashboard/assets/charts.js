// The two kinds of chart, drawn by Chart.js in the style sheet's colours.

import { byId } from "./dom.js";
import { duration, roundPercent } from "./format.js";

const { Chart } = /** @type {any} */ (window);
const SHORTEST_SECONDS = 20;
const LONGEST_SECONDS = 120;

/** @param {string} name Looked up at each drawing, so that charts follow the colour scheme. */
const color = (name) => () => getComputedStyle(document.body).getPropertyValue(`--${name}`);

Chart.defaults.font = {
  ...Chart.defaults.font,
  size: 11,
  family: getComputedStyle(document.body).fontFamily,
};
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  for (const chart of Object.values(Chart.instances)) chart.update();
});

/** @type {(name: string, more?: object) => object} */
const line = (name, more) => ({ data: [], borderColor: color(name), borderWidth: 2, ...more });
const filledLine = () => line("accent", { fill: true, backgroundColor: color("accent-wash") });

/** @type {(format: (value: number) => string, maxTicksLimit: number, more?: object) => object} */
const axis = (format, maxTicksLimit, more) => ({
  type: "linear",
  beginAtZero: true,
  grid: { color: color("line"), drawBorder: false, drawTicks: false },
  ticks: {
    color: color("muted"),
    padding: 6,
    maxTicksLimit,
    callback: (/** @type {number} */ value) => format(value),
  },
  ...more,
});

/** @type {(id: string, datasets: object[], scales: object, callbacks: object) => any} */
const lineChart = (id, datasets, scales, callbacks) =>
  new Chart(byId(id), {
    type: "line",
    data: { datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      elements: { point: { radius: 0 }, line: { cubicInterpolationMode: "monotone" } },
      interaction: { mode: "nearest", axis: "x", intersect: false },
      plugins: { legend: { display: false }, tooltip: { displayColors: false, callbacks } },
      scales,
    },
  });

/** One or two figures over the last two minutes. */
export class Trend {
  #chart;

  /**
   * @param {string} id Of a canvas.
   * @param {(value: number) => string} format
   */
  constructor(id, format) {
    // A line breaks where polls are missing.
    const datasets = [filledLine(), line("second")].map((each) => ({ ...each, spanGaps: 5 }));
    const scales = { x: { type: "linear", display: false }, y: axis(format, 3) };
    this.#chart = lineChart(id, datasets, scales, {
      title: (/** @type {any[]} */ [{ parsed, chart }]) =>
        `${duration(chart.scales.x.max - parsed.x)} ago`,
      label: (/** @type {any} */ { parsed }) => format(parsed.y),
    });
  }

  /**
   * @param {number} seconds
   * @param {number[]} values One for each line.
   */
  add(seconds, values) {
    let start = seconds - SHORTEST_SECONDS;
    values.forEach((y, index) => {
      const points = this.#chart.data.datasets[index].data;
      if (!Number.isNaN(y)) points.push({ x: seconds, y });
      while (points[0]?.x < seconds - LONGEST_SECONDS) points.shift();
      start = Math.min(start, points[0]?.x ?? start);
    });
    Object.assign(this.#chart.options.scales.x, { min: start, max: seconds });
    this.#chart.options.scales.y.display = this.#chart.data.datasets.some(
      (/** @type {any} */ { data }) => data.length > 0,
    );
    this.#chart.update();
  }

  clear() {
    for (const dataset of this.#chart.data.datasets) dataset.data = [];
  }
}

/** A Lorenz curve, under the diagonal that even exposure would give. */
export class Lorenz {
  #chart;

  /** @param {string} id Of a canvas. */
  constructor(id) {
    const diagonal = [
      { x: 0, y: 0 },
      { x: 1, y: 1 },
    ];
    const even = line("muted", { data: diagonal, borderWidth: 1, borderDash: [4, 4] });
    /** @param {string} text */
    const share = (text) =>
      axis(roundPercent, 6, { max: 1, title: { display: true, text, color: color("muted") } });
    const scales = { x: share("Items, least shown first"), y: share("Share of exposure") };
    this.#chart = lineChart(id, [filledLine(), even], scales, {
      title: (/** @type {any[]} */ [{ parsed }]) => `The least shown ${roundPercent(parsed.x)}`,
      label: (/** @type {any} */ { parsed }) => `get ${roundPercent(parsed.y)} of exposure`,
    });
  }

  /** @param {number[]} shares At even steps from none of the items to all of them. */
  draw(shares) {
    this.#chart.data.datasets[0].data = shares.map((y, step) => ({
      x: step / (shares.length - 1),
      y,
    }));
    this.#chart.update();
  }
}
