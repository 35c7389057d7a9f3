// Weft's verdicts.

/** @param {Nest} nest */
function describeRemarks(nest) {
  return nest.remarks.map((remark) => `${remark.outcome}: ${remark.text}`).join("\n");
}

/** @param {Nest} nest */
function describeFixes(nest) {
  return nest.remarks.map((remark) => remark.fix).filter(Boolean).join("\n");
}

/** @param {Nest} nest */
function describeGuard(nest) {
  const counts = settings.guards[profile.nests.indexOf(nest)];
  const original = nest.percent - nest.generated_percent;
  return counts && original >= 0.005
    ? `${counts}; ${original.toFixed(2)}% went to the original loops` : counts;
}

/** @type {Column<Nest>[]} */
const nestColumns = [
  { title: "id", kind: "name", value: (nest) => `W${nest.id}` },
  {
    ...numberColumn("at stake %", 2, (/** @type {Nest} */ nest) => nest.percent),
    meaning: "share of the CPU time for which this is the nearest nest",
  },
  nameColumn("source", (nest) => describeRange(nest.source) || "somewhere in"),
  nameColumn("function",
    (nest) => nest.function + (nest.call_line ? `, line ${nest.call_line}` : "")),
  { title: "verdict", kind: "prose", value: describeRemarks },
  { title: "fix", kind: "prose", value: describeFixes },
  { title: "guard", kind: "prose", value: describeGuard },
];

/** @param {Nest} nest */
function drawVerdict(nest) {
  const place = nest.source ? `at ${describeRange(nest.source)}`
    : `somewhere in ${nest.function}`;
  const facts = [
    [`Nest W${nest.id} ${place}`, describeRemarks(nest)],
    ["Fix", describeFixes(nest)],
    ["Guard", nest.guard && `the original loops run unless ${nest.guard}`],
    ["In this run", describeGuard(nest)],
  ];
  return make("div", "verdict", ...facts.filter(([, text]) => text).map(
    ([label, text]) => make("p", "prose", make("b", "", `${label}: `), text)));
}
