// A stacked chart of bytes over time, on which a range can be dragged.

const CHART = { height: 210, left: 62, right: 14, top: 14, bottom: 22 };
const TIME_STEPS = [
  0.001, 0.005, 0.01, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200,
  21600, 43200, 86400, 172800, 604800, 2592000,
];

class AreaChart {
  #range = null;

  /**
   * `series` is [{label, colour, values}], bottom first, with a value for each of `times`.
   * `mark` is an optional line at {time, label} or {bytes, label}. `onRange` gets two times.
   */
  constructor(container, { times, series, mark, onRange, unit = "bytes" }) {
    Object.assign(this, { container, times, mark, onRange, unit });
    this.format = unit === "bytes" ? formatSize : formatAmount;
    this.showSeries(series);
    onWidthChange(container, () => this.#draw());
  }

  showSeries(series) {
    this.series = series;
    this.totals = this.times.map((_, index) => sum(series.map(({ values }) => values[index])));
    this.#draw();
  }

  /** A row for each series that has anything at that index of `times`. */
  legendAt(at) {
    const present = this.series.filter(({ values }) => values[at] > 0);
    return present.map((one) => legendRow(one, this.format(one.values[at])));
  }

  /** Veil what lies outside two times; null shows everything. */
  showRange(range) {
    this.#range = range;
    const [start, end] = [this.times[0], this.times.at(-1)];
    const [from, to] = range ?? [start, end];
    const veil = (left, right) =>
      svg("rect", {
        class: "outside",
        x: this.#x(left),
        width: Math.max(0, this.#x(right) - this.#x(left)),
        height: CHART.height - CHART.bottom,
      });
    this.veils.replaceChildren(veil(start, from), veil(to, end));
  }

  #x(time) {
    const share = (time - this.times[0]) / (this.times.at(-1) - this.times[0] || 1);
    return CHART.left + share * (this.width - CHART.left - CHART.right);
  }

  #y(bytes) {
    const base = CHART.height - CHART.bottom;
    return base - (bytes / this.ceiling) * (base - CHART.top);
  }

  #timeAt(event) {
    const x = event.clientX - this.container.getBoundingClientRect().left;
    const share = Math.min(
      1,
      Math.max(0, (x - CHART.left) / (this.width - CHART.left - CHART.right)),
    );
    return this.times[0] + share * (this.times.at(-1) - this.times[0]);
  }

  #draw() {
    this.width = this.container.clientWidth;
    const highest = Math.max(4, this.mark?.bytes ?? 0, ...this.totals);
    const decade = 10 ** Math.floor(Math.log10(highest));
    const round = [0.2, 0.5, 1, 2].map((share) => share * decade).find((step) => 5 * step >= highest);
    const byteStep =
      this.unit === "bytes" ? 2 ** Math.ceil(Math.log2(highest / 5)) : Math.max(1, round);
    this.ceiling = Math.ceil(highest / byteStep) * byteStep;
    this.veils = svg("g");
    this.cursor = svg("path", { class: "cursor" });
    const attributes = {
      width: this.width,
      height: CHART.height,
      pointerdown: (event) => this.#press(event),
      pointermove: (event) => this.#move(event),
      pointerup: (event) => this.#release(event),
      pointerleave: () => this.#leave(),
    };
    const layers = [this.#byteAxis(byteStep), this.#timeAxis(), this.#areas(), this.#markLine()];
    this.container.replaceChildren(svg("svg", attributes, ...layers, this.veils, this.cursor));
    this.showRange(this.#range);
  }

  #byteAxis(step) {
    return multiples(step, 0, this.ceiling).flatMap((bytes) => [
      svg("path", {
        class: "grid",
        d: `M${CHART.left},${this.#y(bytes)}H${this.width - CHART.right}`,
      }),
      svg(
        "text",
        { x: CHART.left - 8, y: this.#y(bytes) + 4, "text-anchor": "end" },
        ({ bytes: formatRoundSize, nanoseconds: formatWait }[this.unit] ?? formatCount)(bytes),
      ),
    ]);
  }

  #timeAxis() {
    const [start, end] = [this.times[0], this.times.at(-1)];
    const shortest = ((end - start) * 90) / this.width;
    const step = TIME_STEPS.find((candidate) => candidate >= shortest) ?? shortest;
    return multiples(step, start, end).map((time) =>
      svg(
        "text",
        {
          x: this.#x(time),
          y: CHART.height - 5,
          "text-anchor": this.#x(time) > this.width - 30 ? "end" : "middle",
        },
        formatSeconds(time),
      ),
    );
  }

  #areas() {
    const points = (heights) =>
      heights.map((bytes, at) => `${this.#x(this.times[at])},${this.#y(bytes)}`);
    let top = this.times.map(() => 0);
    return this.series.map(({ colour, values }) => {
      const bottom = top;
      top = bottom.map((bytes, at) => bytes + values[at]);
      const outline = [...points(top), ...points(bottom).reverse()];
      return svg("polygon", { class: "area", points: outline.join(" "), style: { fill: colour } });
    });
  }

  #markLine() {
    if (!this.mark) return [];
    const { time, bytes, label } = this.mark;
    const x = bytes ? this.width - CHART.right : this.#x(time);
    const y = bytes ? this.#y(bytes) : CHART.top;
    const line = `M${x},${y}${bytes ? `H${CHART.left}` : `V${this.#y(0)}`}`;
    return [
      svg("path", { class: "mark", d: line }),
      svg("text", { x, y: y - 4, "text-anchor": "end" }, label),
    ];
  }

  #press(event) {
    if (event.button !== 0 || !this.onRange) return;
    this.anchor = this.#timeAt(event);
    event.currentTarget.setPointerCapture(event.pointerId);
    hideTooltip();
  }

  #dragged(event) {
    return [this.anchor, this.#timeAt(event)].sort((a, b) => a - b);
  }

  #move(event) {
    if (this.anchor !== undefined) return this.showRange(this.#dragged(event));
    const at = nearestIndex(this.times, this.#timeAt(event));
    this.cursor.setAttribute("d", `M${this.#x(this.times[at])},${CHART.top}V${this.#y(0)}`);
    const rows = this.legendAt(at);
    const heading = `${this.format(this.totals[at])} at ${formatSeconds(this.times[at])}`;
    showTooltip(event, html("b", {}, heading), html("ul", { class: "legend" }, rows));
  }

  #release(event) {
    if (this.anchor === undefined) return;
    const range = this.#dragged(event);
    this.anchor = undefined;
    this.onRange(...range);
  }

  #leave() {
    this.anchor = undefined;
    this.cursor.removeAttribute("d");
    hideTooltip();
  }
}

function legendRow({ label, colour, open }, ...amounts) {
  const name = open
    ? longName("button", label, { class: "plain", click: open })
    : longName("span", label, { title: label });
  return html(
    "li",
    {},
    swatch(colour),
    name,
    amounts.map((text) => html("span", { class: "amount" }, text)),
  );
}

function multiples(step, from, to) {
  const first = Math.ceil(from / step);
  return Array.from(
    { length: Math.floor(to / step) - first + 1 },
    (_, index) => (first + index) * step,
  );
}

function nearestIndex(values, wanted) {
  const distances = values.map((value) => Math.abs(value - wanted));
  return distances.indexOf(Math.min(...distances));
}

const seriesColour = (index, isRest) => `var(--series-${isRest ? "rest" : index})`;
