// One loop: its source beside its assembly, and what Weft made of it.

const contextLines = 3;

/**
 * @param {number} line
 * @param {number} percent
 * @param {string[]} labels
 * @param {string} text
 */
function codeLine(line, percent, labels, text) {
  const cells = [percent > 0 ? `${percent.toFixed(2)}%` : "", ...labels];
  const row = make("tr", "",
    ...cells.map((cell) => make("td", "number", cell)), make("td", "", text));
  row.dataset.line = String(line);
  return row;
}

/** @param {Loop} loop */
function drawSource(loop) {
  const range = loop.source;
  if (!range) {
    return make("p", "hint", "Compile with -g to see the source here.");
  }
  const file = profile.sources.find((source) => source.file === range.file);
  if (!file || file.why_absent) {
    const why = file ? file.why_absent : "the profile does not have it";
    return make("p", "hint", `No text of ${range.file}: ${why}.`);
  }
  const nest = loop.generated ? nestOf(loop) : undefined;
  const whole = nest && nest.source && nest.source.file === range.file
    && nest.source.first_line <= range.first_line
    && range.last_line <= nest.source.last_line ? nest.source : range;
  const rows = file.lines
    .filter(({ line }) => line >= whole.first_line - contextLines
      && line <= whole.last_line + contextLines)
    .map(({ line, text }) => {
      const percent = loop.assembly.reduce(
        (sum, each) => sum + (each.line === line ? each.percent : 0), 0);
      const row = codeLine(line, percent, [String(line)], text);
      row.classList.toggle(
        "context", line < range.first_line || line > range.last_line);
      return row;
    });
  return make("table", "code source", ...rows);
}

/** @param {Loop} loop */
function drawPanes(loop) {
  const assembly = make("table", "code assembly");
  for (const { address, text, line, percent } of loop.assembly) {
    assembly.append(codeLine(line, percent, [line ? String(line) : "", address], text));
  }
  const panes = make("div", "panes",
    make("div", "scroll", drawSource(loop)), make("div", "scroll", assembly));
  panes.onmouseover = (event) => {
    const pointed = /** @type {Element} */ (event.target).closest("tr");
    const line = pointed ? pointed.dataset.line : "0";
    for (const row of panes.querySelectorAll("tr")) {
      row.classList.toggle("marked", line !== "0" && row.dataset.line === line);
    }
  };
  return panes;
}

/**
 * Links to the loops around and inside, whose instructions are their own.
 * @param {Loop} loop
 * @param {(loop: Loop) => void} onChoose
 */
function drawRelatives(loop, onChoose) {
  const relatives = profile.loops.filter(
    (other) => other.id === loop.parent || other.parent === loop.id);
  return make("p", "", ...relatives.flatMap((other) => {
    const relation = other.id === loop.parent ? "inside" : "contains";
    const button = make("button", "", `${relation} loop ${other.id}`);
    button.onclick = () => onChoose(other);
    return [button, " "];
  }));
}

/**
 * @param {Loop} loop
 * @param {(loop: Loop) => void} onChoose
 */
function drawDetail(loop, onChoose) {
  const detail = byId("detail");
  detail.replaceChildren(
    make("h2", "", `Loop ${loop.id}: `,
      make("code", "", `${placeOf(loop)} in ${loop.function}`)),
    make("p", "hint", [loop.symbol, `${loop.module}+${loop.address}`].join(" ")),
    drawRelatives(loop, onChoose));
  for (const why of new Set(Object.values(loop.absent))) {
    const columns = settings.columns.filter(({ key }) => loop.absent[key] === why);
    detail.append(make("p", "hint",
      `No ${columns.map(({ title }) => title).join(", ")}: ${why}.`));
  }
  const nest = nestOf(loop);
  if (nest) {
    detail.append(drawVerdict(nest));
  }
  detail.append(drawPanes(loop));
  if (nest && nest.graph.length > 0) {
    detail.append(make("h2", "", `The graph of nest W${nest.id}`),
      make("div", "scroll", drawGraph(nest.graph)));
  }
}
