// Fills the page, and ties the controls to it.

/** @type {Column<Loop>[]} */
const loopColumns = [
  numberColumn("id", 0, (loop) => loop.id),
  nameColumn("source", placeOf),
  nameColumn("function", (loop) => loop.function),
  { ...nameColumn("module", (/** @type {Loop} */ loop) => baseName(loop.module)), hidden: true },
  nameColumn("level", (loop) => loop.level),
  {
    title: "Weft",
    meaning: "what Weft did, or the name of what stopped it",
    kind: "name",
    value: (loop) => loop.nest === null ? "" : `W${loop.nest} ${outcomes.get(loop)}`,
    tip: (loop) => {
      const nest = nestOf(loop);
      return nest ? describeRemarks(nest) : "";
    },
    hidden: profile.nests.length === 0,
  },
  ...settings.columns.map(({ key, title, meaning, decimals }) =>
    /** @type {Column<Loop>} */ ({
      title,
      meaning,
      kind: "number",
      value: (loop) => /** @type {number | null} */ (loop[key]),
      text: (loop) =>
        (loop.estimates.includes(key) ? "~" : "") + Number(loop[key]).toFixed(decimals),
      tip: (loop) => loop.absent[key] || "",
    })),
];

/** @type {Column<FunctionRow>[]} */
const functionColumns = [
  numberColumn("excl%", 2, (row) => row.percent),
  nameColumn("function", (row) => row.function),
  nameColumn("module", (row) => baseName(row.module)),
];

const filterInput = /** @type {HTMLInputElement} */ (byId("filter"));
const thresholdInput = /** @type {HTMLInputElement} */ (byId("threshold"));
const loopTable = new Table("loops", loopColumns, revealLoop);
const nestTable = new Table("nests", nestColumns, revealNest);
const functionTable = new Table("outside", functionColumns);
const comparisonTable = new Table("comparison", comparisonColumns);

/** @param {Loop} loop */
function chooseLoop(loop) {
  loopTable.mark(loop);
  nestTable.mark(nestOf(loop));
  drawDetail(loop, chooseLoop);
}

/** @param {Loop} loop */
function revealLoop(loop) {
  chooseLoop(loop);
  byId("detail").scrollIntoView({ block: "nearest" });
}

/** @param {Nest} nest */
function revealNest(nest) {
  const hottest = profile.loops.find((loop) => loop.nest === nest.id);
  if (hottest) {
    revealLoop(hottest);
  }
}

function applyControls() {
  const words = filterInput.value.toLowerCase().split(/\s+/);
  const least = Number(thresholdInput.value);
  const passes = (/** @type {{percent: number}} */ row) => row.percent >= least;
  loopTable.show(
    profile.loops.filter((loop) => loop.inclusive_percent >= least), words);
  nestTable.show(profile.nests.filter(passes), words);
  functionTable.show(profile.outside_loops.filter(passes), words);
  if (profile.comparison) {
    comparisonTable.show(profile.comparison.loops.filter(passes), words);
  }
  drawChart(loopTable.rows, revealLoop);
  byId("shown").textContent =
    `${loopTable.rows.length} of ${profile.loops.length} loops`;
}

function drawColumnChooser() {
  byId("columns").append(...loopColumns.map((column) => {
    const box = document.createElement("input");
    box.type = "checkbox";
    box.checked = !column.hidden;
    box.onchange = () => {
      column.hidden = !box.checked;
      loopTable.draw();
    };
    return make("label", "", box, ` ${column.title} `,
      make("span", "hint", column.meaning || ""));
  }));
}

function drawPage() {
  const command = profile.run.command.join(" ");
  document.title = `Weft profile: ${command}`;
  byId("command").textContent = command;
  byId("summary").textContent = describeRun(profile.run);
  byId("notices").append(...profile.notices.map((text) => make("li", "", text)));
  byId("nests-section").hidden = profile.nests.length === 0;
  if (profile.comparison) {
    const baseline = profile.comparison.baseline;
    byId("comparison-section").hidden = false;
    byId("baseline-command").textContent = baseline.command.join(" ");
    byId("baseline").textContent = describeRun(baseline);
  }
  thresholdInput.value = String(settings.threshold);
  filterInput.oninput = thresholdInput.oninput = applyControls;
  byId("controls").onsubmit = (event) => event.preventDefault();
  drawColumnChooser();
  applyControls();
  if (loopTable.rows.length > 0) {
    chooseLoop(loopTable.rows[0]);
  }
}

drawPage();
