// Moves through the flame graph with the arrow keys.
/* exported boxBeside */

/** The box that a key leads to from the one at `level` of `rows`; undefined where there is none. */
function boxBeside(rows, level, box, key) {
  const row = rows[level];
  const moves = {
    ArrowUp: () => box.parent,
    ArrowDown: () => rows[level + 1]?.find((callee) => callee.parent === box),
    ArrowLeft: () => row[row.indexOf(box) - 1],
    ArrowRight: () => row[row.indexOf(box) + 1],
    Home: () => rows[0][0],
    End() {
      let last = box;
      for (const below of rows.slice(level + 1)) {
        last = below.find((callee) => callee.parent === last) ?? last;
      }
      return last;
    },
  };
  return Object.hasOwn(moves, key) ? (moves[key]() ?? box) : undefined;
}
