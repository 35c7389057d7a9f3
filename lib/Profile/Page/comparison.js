// The same loops in two runs.

/** @param {ComparedLoop} loop */
function speedupOf({ seconds_before: before, seconds_after: after }) {
  return before !== null && after ? before / after : null;
}

/** @type {Column<ComparedLoop>[]} */
const comparisonColumns = [
  numberColumn("before s", 3, (loop) => loop.seconds_before),
  numberColumn("after s", 3, (loop) => loop.seconds_after),
  numberColumn("change s", 3,
    (loop) => Number(loop.seconds_after) - Number(loop.seconds_before)),
  numberColumn("speed-up", 2, speedupOf),
  nameColumn("source", (loop) => describeRange(loop.source)),
  nameColumn("function", (loop) => loop.function),
];
