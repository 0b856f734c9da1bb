// Draws the flame graph on a canvas, only the rows that are scrolled into view.

const FLAME_ROW = 20;
const [FEWEST_ROWS_SHOWN, MOST_ROWS_SHOWN, NARROWEST_LABELLED] = [10, 24, 40];

class FlameGraph {
  scroller = byId("flame-scroller");
  canvas = byId("flame-canvas");

  constructor(selection) {
    this.selection = selection;
    this.#wireControls();
    this.scroller.onscroll = () => this.draw();
    this.canvas.onpointermove = (event) => this.#hover(event);
    this.canvas.onpointerleave = hideTooltip;
    this.canvas.onclick = (event) => {
      const box = this.#boxAt(event);
      if (box) selection.change({ zoom: box.path() });
      hideTooltip();
    };
    onWidthChange(this.scroller, () => this.#update());
    selection.watch(() => this.#update());
  }

  draw() {
    const { canvas, scroller } = this;
    const [width, height] = [scroller.clientWidth, scroller.clientHeight];
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    const names = ["java", "native", "match", "line", "text"];
    const colours = Object.fromEntries(names.map((name) => [name, themeColour(name)]));
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `12px ${getComputedStyle(canvas).fontFamily}`;
    const characterWidth = pen.measureText("m").width;

    const first = Math.floor(scroller.scrollTop / FLAME_ROW);
    this.rows.slice(first, first + height / FLAME_ROW + 2).forEach((row, index) => {
      const y = (first + index) * FLAME_ROW - scroller.scrollTop;
      for (const box of row) {
        const isAboveZoom = first + index < this.selection.zoom.length;
        const isFaded = isAboveZoom || !box.sites.some((site) => site.isFound);
        pen.globalAlpha = isFaded ? 0.4 : 1;
        pen.fillStyle = colours[this.#colourOf(box)];
        pen.beginPath();
        pen.roundRect(box.x, y, Math.max(1, box.width - 1), FLAME_ROW - 1, 2);
        pen.fill();
        pen.fillStyle = colours.text;
        const label = fitLabel(this.#nameOf(box), Math.floor((box.width - 10) / characterWidth));
        pen.fillText(label, box.x + 5, y + 14, Math.max(1, box.width - 8));
      }
    });
  }

  #wireControls() {
    const { selection } = this;
    byId("search").oninput = (event) => selection.change({ search: event.target.value.trim() });
    byId("invert").onclick = () => selection.change({ inverted: !selection.inverted, zoom: [] });
    byId("zoom-reset").onclick = () => selection.change({ zoom: [] });
    addEventListener("keydown", (event) => {
      if (event.key === "Escape") selection.change({ zoom: [] });
      if (event.key !== "/" || event.target === byId("search")) return;
      event.preventDefault();
      byId("search").focus();
    });
  }

  #update() {
    const { selection } = this;
    const width = this.scroller.clientWidth;
    // A search changes only colours.
    if (this.laidOut !== selection.zoomed || this.rows[0][0].width !== width) {
      this.rows = layOutFlame(selection, width);
      this.laidOut = selection.zoomed;
    }
    byId("flame-extent").style.height = `${this.rows.length * FLAME_ROW}px`;
    // Deep, thin stacks are left to scrolling, so that they do not open a mostly empty space.
    const labelled = this.rows.filter((row) => row.some((box) => box.width >= NARROWEST_LABELLED));
    const shownRows = Math.min(MOST_ROWS_SHOWN, Math.max(FEWEST_ROWS_SHOWN, labelled.length + 0.5));
    this.scroller.style.maxHeight = `${shownRows * FLAME_ROW}px`;
    byId("invert").setAttribute("aria-pressed", selection.inverted);
    byId("zoom-reset").disabled = !selection.zoom.length;
    if (!selection.search && document.activeElement !== byId("search")) byId("search").value = "";
    const [found, shown] = [chosenTotal(selection.listed), chosenTotal(selection.zoomed)];
    byId("flame-status").textContent = selection.search
      ? `${formatSize(found)} of ${formatSize(shown)} match (${formatShare(found, shown)})`
      : `${formatSize(shown)}. Click a frame to zoom.`;
    this.draw();
  }

  #functionOf(box) {
    return this.selection.data.functions[box.function];
  }

  #nameOf(box) {
    return box.crowdSize
      ? plural(box.crowdSize, "small frame")
      : (this.#functionOf(box)?.name ?? "all");
  }

  #colourOf(box) {
    if (this.selection.isMatch[box.function]) return "match";
    return this.#functionOf(box)?.kind ?? "line";
  }

  #boxAt({ offsetX, offsetY }) {
    const row = this.rows[Math.floor((offsetY + this.scroller.scrollTop) / FLAME_ROW)];
    return row?.find((box) => offsetX >= box.x && offsetX < box.x + box.width);
  }

  #hover(event) {
    const box = this.#boxAt(event);
    if (!box) return hideTooltip();
    const facts = [formatSize(box.bytes), formatShare(box.bytes, this.rows[0][0].bytes)];
    const origin = this.#functionOf(box)?.library ?? this.#functionOf(box)?.kind;
    showTooltip(
      event,
      html("code", {}, this.#nameOf(box)),
      html("p", { class: "muted" }, [...facts, origin].filter(Boolean).join(" · ")),
    );
  }
}

/** Keeps the end of a name, which says more than its package or namespace. */
function fitLabel(name, room) {
  if (name.length <= room) return name;
  return room < 4 ? "" : `…${name.slice(1 - room)}`;
}
