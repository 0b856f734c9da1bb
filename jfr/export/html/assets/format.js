// Numbers as people read them.

const SIZE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
// Halves go to the even digit, as in the text report.
const SIZE_FORMATS = [0, 1, 2].map(
  (digits) =>
    new Intl.NumberFormat("en-US", {
      minimumFractionDigits: digits,
      maximumFractionDigits: digits,
      roundingMode: "halfEven",
      useGrouping: false,
    }),
);

function formatSize(bytes) {
  let value = Math.abs(bytes);
  let unit = 0;
  for (; value >= 1023.5 && unit < SIZE_UNITS.length - 1; unit++) value /= 1024;
  const decimals = unit === 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  return `${bytes <= -0.5 ? "−" : ""}${SIZE_FORMATS[decimals].format(value)} ${SIZE_UNITS[unit]}`;
}

/** For axes and size classes, whose values are round. */
const formatRoundSize = (bytes) => formatSize(bytes).replace(/\.0+ /, " ");
const formatChange = (amount, format = formatSize) => (amount >= 0.5 ? "+" : "") + format(amount);
/** In the unit of time that gives a readable size. */
const formatRate = (perSecond) =>
  Math.abs(perSecond) < 1024
    ? `${formatSize(perSecond * 3600)}/h`
    : `${formatSize(perSecond)}/s`;
const formatCount = (count) => Math.round(count).toLocaleString("en-US");
const formatShare = (part, whole) => `${whole ? ((100 * part) / whole).toFixed(1) : 0}%`;
const plural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

function formatSeconds(seconds) {
  if (seconds < 120) return `${Number(seconds.toFixed(seconds < 10 ? 2 : 1))} s`;
  const units = [
    [86400, "d"],
    [3600, "h"],
    [60, "min"],
    [1, "s"],
  ];
  const whole = Math.round(seconds);
  const first = units.findIndex(([length]) => whole >= length);
  const [[large, largeName], [small, smallName]] = units.slice(first);
  const rest = Math.floor((whole % large) / small);
  return `${Math.floor(whole / large)} ${largeName}${rest ? ` ${rest} ${smallName}` : ""}`;
}

function formatWait(nanos) {
  const units = [["ns", 1], ["µs", 1e3], ["ms", 1e6]];
  const [name, scale] = units.find(([, length]) => Math.abs(nanos) < 999.5 * length) ?? [];
  if (name) return `${Number((nanos / scale).toPrecision(3))} ${name}`;
  return (nanos < 0 ? "−" : "") + formatSeconds(Math.abs(nanos) / 1e9);
}

/** For what the sites count, which in a profile need not be bytes. */
let formatAmount = formatSize;

function useUnit(unit) {
  const counted = (count) => plural(Math.round(count), unit.slice(0, -1));
  const formats = { bytes: formatSize, nanoseconds: formatWait, count: formatCount };
  formatAmount = formats[unit] ?? counted;
}

function formatInterval({ low, high, samples }) {
  if (samples === 0) return "none seen";
  if (low === high) return "exact";
  const [from, to] = [low, high].map(formatAmount);
  return from === to ? "nearly exact" : `${from} to ${to}`;
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
