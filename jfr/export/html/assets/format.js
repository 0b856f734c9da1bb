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
const formatChange = (bytes) => (bytes >= 0.5 ? "+" : "") + formatSize(bytes);
/** In the unit of time that gives a readable size. */
const formatRate = (perSecond) =>
  Math.abs(perSecond) < 1024
    ? `${formatChange(perSecond * 3600)}/h`
    : `${formatChange(perSecond)}/s`;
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

const sum = (values) => values.reduce((total, value) => total + value, 0);
