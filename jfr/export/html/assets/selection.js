// What the reader has chosen, and the sites and bytes that follow from it.

async function loadData() {
  const packed = Uint8Array.from(atob(byId("data").textContent), (digit) => digit.charCodeAt(0));
  const text = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(text).json();
}

/** What the flame graph draws of a site: itself, or each stack of a bundle. */
function strandsOf(site, { recorded }) {
  if (!site.members) return [site];
  const { stacks, positions, steps, counted } = site.members;
  const strands = stacks.map((entries) => {
    const stack = [];
    for (const entry of entries) stack.push(...recorded[entry]);
    return { bundle: site, stack, bytes: 0, steps: [], counted: [] };
  });
  positions.forEach((position, index) => {
    const strand = strands[position];
    strand.bytes += counted[index];
    strand.steps.push(steps[index]);
    strand.counted.push(counted[index]);
  });
  return strands.filter((strand) => strand.bytes);
}

const siteOf = (strand) => strand.bundle ?? strand;

class Selection {
  /** Indexes into `data.edges`, or null for all time. */
  range = null;
  search = "";
  verdict = null;
  inverted = false;
  /** The functions from the flame graph's root to the frame that was clicked. */
  zoom = [];
  /** The indexes of the sites whose rows are open. */
  open = [];
  /** {title, ascending} of the column that was clicked, or null. */
  sort = null;

  #listeners = [];
  #strands;
  #functionOfFrame;
  #frameTexts;
  #sentenceTexts;

  constructor(data) {
    this.data = data;
    this.#functionOfFrame = data.frames.map((frame) => frame.function);
    data.sites.forEach((site, index) => (site.index = index));
    this.#strands = data.sites.flatMap((site) => strandsOf(site, data));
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
    const narrows = ["range", "verdict", "inverted", "zoom"].some((name) => name in choices);
    if (narrows) this.#narrow();
    if (narrows || "search" in choices) this.#find();
    for (const listener of this.#listeners) listener();
  }

  /** The site's function at a level of the flame graph; undefined beyond its stack's end. */
  functionAt(site, level) {
    return this.#functionOfFrame[this.frameAt(site, level)];
  }

  frameAt(site, level) {
    if (level >= site.stack.length) return undefined;
    return site.stack[this.inverted ? level : site.stack.length - 1 - level];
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
    const sites = this.#strands;
    for (const site of sites) {
      site.chosenBytes = this.bytesOf(site);
      // What has fallen or gone keeps the room that it had in the base.
      site.room = site.chosenBytes + (this.range ? 0 : Math.max(0, -(site.change?.bytes ?? 0)));
    }
    this.drawn = sites.filter(
      (strand) =>
        (!this.range || strand.chosenBytes) &&
        (!this.verdict || siteOf(strand).verdict === this.verdict),
    );
    this.zoomed = this.drawn.filter((site) =>
      this.zoom.every((wanted, level) => this.functionAt(site, level) === wanted),
    );
    if (!this.zoomed.length) [this.zoom, this.zoomed] = [[], this.drawn];
  }

  /** `listed` is the part of `zoomed` that prints something which matches the search. */
  #find() {
    const { frames, sentences } = this.data;
    const needle = (this.needle = this.search.toLowerCase());
    const matching = (texts) => texts.map((text) => text.includes(needle));
    if (needle) {
      this.#frameTexts ??= frames.map((frame) => searchedText(frameOf(frame, this.data)));
      this.#sentenceTexts ??= sentences.map((sentence) => sentence.toLowerCase());
    }
    this.frameMatches = needle ? matching(this.#frameTexts) : [];
    const sentenceMatches = needle ? matching(this.#sentenceTexts) : [];
    const isInFrames = (stack) => stack.some((frame) => this.frameMatches[frame]);
    for (const strand of this.drawn) {
      const site = siteOf(strand);
      strand.isFound =
        !needle ||
        [site.label, site.via, site.cause?.[0]].some((sentence) => sentenceMatches[sentence]) ||
        isInFrames(strand.stack) ||
        isInFrames(strand.example ?? []) ||
        site.threads.some(([name]) => name.toLowerCase() === needle);
    }
    const found = this.zoomed.filter((strand) => strand.isFound);
    this.listed = [...new Set(found.map(siteOf))];
    // A bundle's row counts only those of its stacks that were chosen.
    for (const site of this.listed) if (site.members) site.chosenBytes = site.chosenStacks = 0;
    for (const { bundle, chosenBytes } of found) {
      if (!bundle) continue;
      bundle.chosenBytes += chosenBytes;
      bundle.chosenStacks++;
    }
  }
}

const chosenTotal = (sites) => sum(sites.map((site) => site.chosenBytes));
const frameOf = (frame, data) => ({ ...data.functions[frame.function], ...frame });
const whereabouts = (frame) =>
  [frame.location, frame.library, frame.inlined && "inlined"].filter(Boolean).join(" · ");
const withLine = ({ name, line }) => (line ? `${name}:${line}` : name);
const searchedText = (frame) => `${withLine(frame)} ${whereabouts(frame)}`.toLowerCase();
