// The small pictures in a row of the table.

const SPARK = { width: 96, height: 26 };

function spark(label, ...marks) {
  const base = svg("rect", { class: "base", y: SPARK.height - 1, width: SPARK.width, height: 1 });
  return svg(
    "svg",
    { class: "spark", role: "img", ...SPARK },
    svg("title", {}, label),
    base,
    ...marks,
  );
}

/** Blocks by size class. Every row has the same scale, the powers of two in `[lowest, highest]`. */
function histogramSpark(site, [lowest, highest]) {
  const slot = SPARK.width / (highest - lowest + 1);
  const most = Math.max(...site.histogram.map(([, count]) => count));
  const bars = site.histogram.map(([power, count]) => {
    const height = Math.max(2, (count / most) * (SPARK.height - 3));
    const width = Math.min(8, slot - 0.5);
    return svg("rect", { x: (power - lowest) * slot, y: SPARK.height - 1 - height, width, height });
  });
  const classes = site.histogram.map(
    ([power, count]) => `${sizeClassName(power)}: ${formatCount(count)}`,
  );
  return spark(classes.join("\n"), bars);
}

const sizeClassName = (power) =>
  `${formatRoundSize(2 ** power)} to ${formatRoundSize(2 ** (power + 1))}`;

/** `site.shape` has a letter for each step, from "a" for nothing to "z" for the site's most. */
function liveSpark(site) {
  if (site.shape.length < 2) return null;
  const points = [...site.shape].map((letter, step) => {
    const level = (letter.charCodeAt(0) - "a".charCodeAt(0)) / 25;
    return `${(step / (site.shape.length - 1)) * SPARK.width},${SPARK.height - 1 - level * (SPARK.height - 3)}`;
  });
  const corners = `${SPARK.width},${SPARK.height} 0,${SPARK.height}`;
  return spark(
    `At most ${formatSize(site.most)} live`,
    svg("polygon", { class: "under", points: `${points.join(" ")} ${corners}` }),
    svg("polyline", { class: "trace", points: points.join(" ") }),
  );
}
