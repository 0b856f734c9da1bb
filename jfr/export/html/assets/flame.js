// Draws the flame graph on a canvas, only the rows that are scrolled into view.

const FLAME_ROW = 20;
const [FEWEST_ROWS_SHOWN, MOST_ROWS_SHOWN, NARROWEST_LABELLED] = [10, 24, 40];

class FlameGraph {
  scroller = byId("flame-scroller");
  canvas = byId("flame-canvas");
  focusedPath = [];
  needle = "";

  constructor(selection) {
    this.selection = selection;
    this.#wireControls();
    this.scroller.onscroll = () => this.draw();
    this.canvas.onpointermove = (event) => this.#hover(event);
    this.canvas.onpointerleave = hideTooltip;
    this.canvas.onclick = (event) => {
      const box = this.#boxAt(event);
      if (box) this.#zoomTo(box);
      hideTooltip();
    };
    this.canvas.onkeydown = (event) => this.#press(event);
    this.canvas.onfocus = this.canvas.onblur = () => this.#showFocus();
    byId("flame-kinds").hidden = selection.data.isDiff;
    byId("flame-changes").hidden = !selection.data.isDiff;
    onWidthChange(this.scroller, () => this.#update());
    selection.watch(() => this.#update());
  }

  draw() {
    const { canvas, scroller } = this;
    const [width, height] = [scroller.clientWidth, scroller.clientHeight];
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    const names = ["java", "native", "match", "line", "text", "rise", "fall", "accent"];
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
        pen.globalAlpha = isFaded && !this.#isMatch(box) ? 0.4 : 1;
        pen.fillStyle = colours[this.#colourOf(box)];
        pen.beginPath();
        pen.roundRect(box.x, y, Math.max(1, box.width - 1), FLAME_ROW - 1, 2);
        pen.fill();
        pen.fillStyle = colours.text;
        const label = fitLabel(this.#nameOf(box), Math.floor((box.width - 10) / characterWidth));
        pen.fillText(label, box.x + 5, y + 14, Math.max(1, box.width - 8));
        if (box === this.focused && document.activeElement === canvas) {
          Object.assign(pen, { globalAlpha: 1, lineWidth: 2, strokeStyle: colours.accent });
          pen.strokeRect(box.x + 1, y + 1, Math.max(1, box.width - 3), FLAME_ROW - 3);
        }
      }
    });
  }

  #wireControls() {
    const { selection } = this;
    byId("search").oninput = (event) => selection.change({ search: event.target.value.trim() });
    byId("invert").onclick = () => selection.change({ inverted: !selection.inverted, zoom: [] });
    byId("zoom-reset").onclick = () => selection.change({ zoom: [] });
    addEventListener("keydown", (event) => {
      if (event.key === "Escape") {
        const isInBox = event.target === byId("search");
        if (isInBox) byId("search").value = "";
        selection.change(isInBox ? { search: "" } : { zoom: [] });
      }
      if (event.key !== "/" || event.target === byId("search")) return;
      event.preventDefault();
      byId("search").focus();
    });
  }

  #update() {
    const { selection } = this;
    const width = this.scroller.clientWidth;
    // A search changes only colours.
    const isNew = this.laidOut !== selection.zoomed;
    if (isNew || this.rows[0][0].width !== width) {
      this.rows = layOutFlame(selection, width);
      this.laidOut = selection.zoomed;
      this.focused = this.#boxOn(this.focusedPath);
    }
    byId("flame-extent").style.height = `${this.rows.length * FLAME_ROW}px`;
    // Deep, thin stacks are left to scrolling, so that they do not open a mostly empty space.
    const labelled = this.rows.filter((row) => row.some((box) => box.width >= NARROWEST_LABELLED));
    const shownRows = Math.min(MOST_ROWS_SHOWN, Math.max(FEWEST_ROWS_SHOWN, labelled.length + 0.5));
    this.scroller.style.maxHeight = `${shownRows * FLAME_ROW}px`;
    if (isNew) this.#skipTrunk();
    byId("invert").setAttribute("aria-pressed", selection.inverted);
    byId("zoom-reset").disabled = !selection.zoom.length;
    if (byId("search").value.trim() !== selection.search) byId("search").value = selection.search;
    const [found, shown] = [chosenTotal(selection.listed), chosenTotal(selection.zoomed)];
    byId("flame-status").textContent = selection.search
      ? `${formatAmount(found)} of ${formatAmount(shown)} match (${formatShare(found, shown)})`
      : `${formatAmount(shown)}${selection.data.isProfile ? "" : " allocated"}. Click a frame to zoom.`;
    if (this.needle !== selection.needle) {
      this.needle = selection.needle;
      const match = this.needle && this.rows.flat().find((box) => this.#isMatch(box));
      if (match) this.#scrollTo(match, 2);
    }
    this.#showFocus();
  }

  /** A framework's frames, which all stacks share, may fill the whole view. */
  #skipTrunk() {
    const branching = this.rows.findIndex((row) => row.length > 1);
    const last = (branching < 0 ? this.rows.length : branching) - 1;
    const isLong = last > MOST_ROWS_SHOWN / 2;
    this.scroller.scrollTop = isLong ? (last - 2) * FLAME_ROW : 0;
    if (isLong && this.focused.level === 0) this.focused = this.rows[last][0];
  }

  /** The deepest box on a way from the root. */
  #boxOn(path) {
    let box = this.rows[0][0];
    for (const [level, wanted] of path.entries()) {
      const isNext = (callee) => callee.parent === box && callee.function === wanted;
      const next = this.rows[level + 1]?.find(isNext);
      if (!next) break;
      box = next;
    }
    return box;
  }

  #zoomTo(box) {
    this.focusedPath = box.path();
    this.selection.change({ zoom: box.path() });
  }

  #press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const next = boxBeside(this.rows, this.focused.level, this.focused, event.key);
    if (!next && event.key !== "Enter") return;
    event.preventDefault();
    if (next) [this.focused, this.focusedPath] = [next, next.path()];
    else this.#zoomTo(this.focused);
    this.#scrollTo(this.focused, 0);
    this.#showFocus();
  }

  #scrollTo({ level }, rowsAround) {
    const { scroller } = this;
    const [top, bottom] = [(level - rowsAround) * FLAME_ROW, (level + 1 + rowsAround) * FLAME_ROW];
    scroller.scrollTop = Math.min(top, Math.max(scroller.scrollTop, bottom - scroller.clientHeight));
  }

  #showFocus() {
    const hasFocus = document.activeElement === this.canvas;
    const text = hasFocus ? `${this.#nameOf(this.focused)} · ${this.#factsOf(this.focused)}` : "";
    if (byId("flame-focus").textContent !== text) byId("flame-focus").textContent = text;
    this.draw();
  }

  #isMatch(box) {
    const { selection } = this;
    if (!selection.needle || box.function === null) return false;
    return box.sites.some((site) => selection.frameMatches[selection.frameAt(site, box.level - 1)]);
  }

  #factsOf(box) {
    const [amount, whole] = [box, this.rows[0][0]].map(({ sites }) => chosenTotal(sites));
    const origin = this.#functionOf(box)?.library ?? this.#functionOf(box)?.kind;
    const change = this.selection.data.isDiff && formatChange(changeOf(box.sites), formatAmount);
    const facts = [change, formatAmount(amount), formatShare(amount, whole), origin];
    return facts.filter(Boolean).join(" · ");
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
    if (this.#isMatch(box)) return "match";
    if (this.selection.data.isDiff) {
      const change = changeOf(box.sites.filter((site) => site.change?.significant));
      return change > 0 ? "rise" : change < 0 ? "fall" : "line";
    }
    return this.#functionOf(box)?.kind ?? "line";
  }

  #boxAt({ offsetX, offsetY }) {
    const row = this.rows[Math.floor((offsetY + this.scroller.scrollTop) / FLAME_ROW)];
    return row?.find((box) => offsetX >= box.x && offsetX < box.x + box.width);
  }

  #hover(event) {
    const box = this.#boxAt(event);
    if (!box) return hideTooltip();
    const facts = html("p", { class: "muted" }, this.#factsOf(box));
    showTooltip(event, html("code", {}, this.#nameOf(box)), facts);
  }
}

const changeOf = (sites) => sum(sites.map((site) => site.change?.bytes ?? 0));

/** Keeps the end of a name, which says more than its package or namespace. */
function fitLabel(name, room) {
  if (name.length <= room) return name;
  return room < 4 ? "" : `…${name.slice(1 - room)}`;
}
