// Numbers and times in words. A figure that is not known is NaN, and shows as a dash.

/** @type {(options: Intl.NumberFormatOptions) => (value: number | string) => string} */
function formatter(options) {
  const { format } = new Intl.NumberFormat("en", options);
  return (value) => (Number.isFinite(Number(value)) ? format(Number(value)) : "–");
}

const ONE_PLACE = { minimumFractionDigits: 1, maximumFractionDigits: 1 };

export const count = formatter({ maximumFractionDigits: 0 });
export const decimal = formatter({ minimumFractionDigits: 2, maximumFractionDigits: 2 });
export const brief = formatter({ notation: "compact", maximumSignificantDigits: 3 });
export const percent = formatter({ style: "percent", ...ONE_PLACE });
/** For click and goal rates, which are often under 1%. */
export const finePercent = formatter({ style: "percent", minimumFractionDigits: 2 });
export const roundPercent = formatter({ style: "percent", maximumSignificantDigits: 2 });
export const change = formatter({ style: "percent", signDisplay: "exceptZero", ...ONE_PLACE });
const twoDigits = formatter({ maximumSignificantDigits: 2 });

/** @type {[string, number][]} */
const UNITS = [
  ["d", 86400],
  ["h", 3600],
  ["min", 60],
  ["s", 1],
  ["ms", 0.001],
];

/** @param {number} seconds */
export function duration(seconds, digits = twoDigits) {
  if (Number.isNaN(seconds)) return "–";
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? UNITS[UNITS.length - 1];
  return `${digits(seconds / size)} ${unit}`;
}

/** @param {string | undefined} time In RFC 3339. An event may have none. */
export function age(time) {
  if (!time) return "";
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  return seconds < 5 ? "now" : duration(seconds, count);
}

/** @type {(number: number | string, noun: string) => string} */
export const counted = (number, noun) =>
  `${count(number)} ${noun}${Number(number) === 1 ? "" : "s"}`;
