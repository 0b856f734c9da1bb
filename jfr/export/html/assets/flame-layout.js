// Lays the flame graph out. Only boxes wide enough to see are split further, so the work
// follows the pixels and not the size of the call tree.

const NARROWEST_BOX = 1.5;

/** Rows of boxes {function, x, width, bytes, parent, holdsMatch}, from the root down. */
function layOutFlame(selection, width) {
  const bytes = chosenTotal(selection.zoomed);
  let box = { function: null, x: 0, width, bytes: chosenTotal(selection.drawn), parent: null };
  const rows = [[box]];
  let sites = selection.drawn;
  selection.zoom.forEach((wanted, level) => {
    sites = sites.filter((site) => selection.functionAt(site, level) === wanted);
    box = { function: wanted, x: 0, width, bytes: chosenTotal(sites), parent: box };
    rows.push([box]);
  });

  const matching = new Set(selection.search ? selection.listed : []);
  let open = bytes ? [{ box, sites }] : [];
  while (open.length) {
    const level = rows.length - 1;
    open = open.flatMap((parent) => splitBox(selection, parent, level, width / bytes));
    for (const child of open) child.box.holdsMatch = child.sites.some((site) => matching.has(site));
    if (open.length) rows.push(open.map((child) => child.box));
    open = open.filter((child) => !child.box.isCrowd);
  }
  return rows;
}

/** The callees of a box, widest first. Those too narrow to see become one box, the crowd. */
function splitBox(selection, { box: parent, sites }, level, pixelsPerByte) {
  const groups = new Map();
  for (const site of sites) {
    const callee = selection.functionAt(site, level);
    if (callee === undefined) continue;
    if (!groups.has(callee)) groups.set(callee, { box: { function: callee, bytes: 0, parent }, sites: [] });
    const group = groups.get(callee);
    group.box.bytes += site.chosenBytes;
    group.sites.push(site);
  }

  const isWide = ({ box }) => box.bytes * pixelsPerByte >= NARROWEST_BOX;
  const children = [...groups.values()].filter(isWide).sort((a, b) => b.box.bytes - a.box.bytes);
  const narrow = [...groups.values()].filter((group) => !isWide(group));
  const crowd = {
    box: { isCrowd: true, count: narrow.length, bytes: sum(narrow.map(({ box }) => box.bytes)), parent },
    sites: narrow.flatMap((group) => group.sites),
  };
  if (isWide(crowd)) children.push(crowd);

  let x = parent.x;
  for (const { box } of children) {
    Object.assign(box, { x, width: box.bytes * pixelsPerByte });
    x += box.width;
  }
  return children;
}

function pathTo(box) {
  const path = [];
  for (let step = box.isCrowd ? box.parent : box; step.parent; step = step.parent) path.push(step.function);
  return path.reverse();
}
