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

  constructor(data) {
    this.data = data;
    this.#derive();
  }

  /** Call `listener` now, and after each change. */
  watch(listener) {
    this.#listeners.push(listener);
    listener();
  }

  change(choices) {
    Object.assign(this, choices);
    this.#derive();
    for (const listener of this.#listeners) listener();
  }

  /** The site's function at a level of the flame graph; undefined beyond its stack's end. */
  functionAt(site, level) {
    const frame = site.stack[this.inverted ? level : site.stack.length - 1 - level];
    return frame === undefined ? undefined : this.data.frames[frame].function;
  }

  bytesOf(site) {
    if (!this.range) return site.bytes;
    const [from, to] = this.range;
    let bytes = 0;
    site.steps.forEach((step, index) => {
      if (step >= from && step < to) bytes += site.counted[index];
    });
    return bytes;
  }

  #derive() {
    const { sites, frames, functions } = this.data;
    const needle = this.search.toLowerCase();
    const isMatch = functions.map(
      ({ name, library }) => !!needle && `${name} ${library ?? ""}`.toLowerCase().includes(needle),
    );
    this.isMatch = isMatch;
    for (const site of sites) site.chosenBytes = this.bytesOf(site);

    /** What the flame graph draws, and the part of that which the table lists. */
    this.drawn = sites.filter(
      (site) => (!this.range || site.chosenBytes) && (!this.verdict || site.verdict === this.verdict),
    );
    this.zoomed = this.drawn.filter((site) =>
      this.zoom.every((wanted, level) => this.functionAt(site, level) === wanted),
    );
    if (!this.zoomed.length) [this.zoom, this.zoomed] = [[], this.drawn];
    this.listed = this.zoomed.filter(
      (site) => !needle || site.stack.some((frame) => isMatch[frames[frame].function]),
    );
  }
}

const chosenTotal = (sites) => sum(sites.map((site) => site.chosenBytes));
