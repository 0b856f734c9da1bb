// Lays the flame graph out. Only boxes wide enough to see are split further, so the work
// follows the pixels and not the size of the call tree.

const NARROWEST_BOX = 1.5;

/** A function at one place in the tree. The root and a crowd of narrow boxes have no function. */
class Box {
  x = 0;
  width = 0;
  /** What its width stands for. */
  room = 0;
  crowdSize = 0;

  constructor(parent, functionIndex, sites = []) {
    this.parent = parent;
    this.function = functionIndex;
    this.sites = sites;
    for (const site of sites) this.room += site.room;
    this.level = parent ? parent.level + 1 : 0;
  }

  /** The functions from the root to here. */
  path() {
    const path = [];
    for (let box = this.crowdSize ? this.parent : this; box.parent; box = box.parent) {
      path.push(box.function);
    }
    return path.reverse();
  }
}

/** Rows of boxes, from the root down. The zoomed box and its callers fill the width. */
function layOutFlame(selection, width) {
  let box = new Box(null, null, selection.drawn);
  const rows = [[box]];
  selection.zoom.forEach((wanted, level) => {
    const sites = box.sites.filter((site) => selection.functionAt(site, level) === wanted);
    box = new Box(box, wanted, sites);
    rows.push([box]);
  });
  for (const [whole] of rows) whole.width = width;

  const pixelsPerByte = width / box.room;
  for (let row = box.room ? [box] : []; row.length;) {
    const level = rows.length - 1;
    row = row.flatMap((parent) =>
      parent.crowdSize ? [] : split(selection, parent, level, pixelsPerByte),
    );
    if (row.length) rows.push(row);
  }
  return rows;
}

/** The callees of a box, widest first. Those too narrow to see become one crowd. */
function split(selection, parent, level, pixelsPerByte) {
  const isWide = (box) => box.room * pixelsPerByte >= NARROWEST_BOX;
  const all = callees(selection, parent, level);
  const children = all.filter(isWide).sort((a, b) => b.room - a.room);
  const narrow = all.filter((box) => !isWide(box));
  const crowd = new Box(
    parent,
    null,
    narrow.flatMap((box) => box.sites),
  );
  crowd.crowdSize = narrow.length;
  if (isWide(crowd)) children.push(crowd);

  let x = parent.x;
  for (const box of children) {
    box.x = x;
    box.width = box.room * pixelsPerByte;
    x += box.width;
  }
  return children;
}

function callees(selection, parent, level) {
  // Most functions have one callee, which can then share its caller's list.
  const first = selection.functionAt(parent.sites[0], level);
  if (parent.sites.every((site) => selection.functionAt(site, level) === first)) {
    return first === undefined ? [] : [new Box(parent, first, parent.sites)];
  }
  const groups = Map.groupBy(parent.sites, (site) => selection.functionAt(site, level));
  groups.delete(undefined);
  return [...groups].map(([callee, sites]) => new Box(parent, callee, sites));
}
