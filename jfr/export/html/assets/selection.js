// What the reader has chosen, and the sites and bytes that follow from it.

async function loadData() {
  const packed = Uint8Array.from(atob(byId("data").textContent), (digit) => digit.charCodeAt(0));
  const text = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(text).json();
}

class Selection {
  /** Indexes into `data.edges`, or null for all time. */
  range = null;
  search = "";
  verdict = null;
  inverted = false;
  /** The functions from the flame graph's root to the frame that was clicked. */
  zoom = [];

  #listeners = [];
  #functionOfFrame;

  constructor(data) {
    this.data = data;
    this.#functionOfFrame = data.frames.map((frame) => frame.function);
    this.#narrow();
    this.#find();
  }

  /** Call `listener` now, and after each change. */
  watch(listener) {
    this.#listeners.push(listener);
    listener();
  }

  change(choices) {
    Object.assign(this, choices);
    if (Object.keys(choices).some((name) => name !== "search")) this.#narrow();
    this.#find();
    for (const listener of this.#listeners) listener();
  }

  /** The site's function at a level of the flame graph; undefined beyond its stack's end. */
  functionAt(site, level) {
    if (level >= site.stack.length) return undefined;
    return this.#functionOfFrame[site.stack[this.inverted ? level : site.stack.length - 1 - level]];
  }

  bytesOf(site) {
    if (!this.range) return site.bytes;
    const [from, to] = this.range;
    let bytes = 0;
    for (let index = 0; index < site.steps.length && site.steps[index] < to; index++) {
      if (site.steps[index] >= from) bytes += site.counted[index];
    }
    return bytes;
  }

  /** `drawn` is what the flame graph has, and `zoomed` the part of it under the clicked frame. */
  #narrow() {
    const { sites } = this.data;
    for (const site of sites) site.chosenBytes = this.bytesOf(site);
    this.drawn = sites.filter(
      (site) =>
        (!this.range || site.chosenBytes) && (!this.verdict || site.verdict === this.verdict),
    );
    this.zoomed = this.drawn.filter((site) =>
      this.zoom.every((wanted, level) => this.functionAt(site, level) === wanted),
    );
    if (!this.zoomed.length) [this.zoom, this.zoomed] = [[], this.drawn];
  }

  /** `listed` is the part of `zoomed` that has a frame which matches the search. */
  #find() {
    const needle = this.search.toLowerCase();
    this.isMatch = this.data.functions.map(
      ({ name, library }) => !!needle && `${name} ${library ?? ""}`.toLowerCase().includes(needle),
    );
    const frameMatches = this.#functionOfFrame.map((index) => this.isMatch[index]);
    for (const site of this.drawn)
      site.isFound = !needle || site.stack.some((frame) => frameMatches[frame]);
    this.listed = this.zoomed.filter((site) => site.isFound);
  }
}

const chosenTotal = (sites) => sum(sites.map((site) => site.chosenBytes));
