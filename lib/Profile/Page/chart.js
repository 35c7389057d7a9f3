// A bar for each of the loops with the most time.

const maxBars = 12;

/** @param {Loop} loop */
function colourOf(loop) {
  if (loop.generated) {
    return "taken";
  }
  return loop.nest === null ? "plain" : "refused";
}

/**
 * @param {Loop[]} loops
 * @param {(loop: Loop) => void} onChoose
 */
function drawChart(loops, onChoose) {
  const top = loops.filter((loop) => loop.exclusive_percent > 0)
    .sort((a, b) => b.exclusive_percent - a.exclusive_percent).slice(0, maxBars);
  const total = (/** @type {Loop[]} */ list) =>
    list.reduce((sum, loop) => sum + loop.exclusive_percent, 0);
  const others = Math.max(0, total(profile.loops) - total(top));
  const outside = profile.outside_loops.reduce((sum, row) => sum + row.percent, 0);
  const longest = Math.max(total(top.slice(0, 1)), others, outside) || 1;

  /** @type {(tag: string, label: string, percent: number, colour: string) => HTMLElement} */
  const bar = (tag, label, percent, colour) => {
    const fill = make("span", `fill ${colour}`);
    fill.style.width = `${100 * percent / longest}%`;
    return make(tag, "bar", make("span", "name", label), fill,
      make("span", "number", `${percent.toFixed(2)}%`));
  };
  const bars = top.map((loop) => {
    const label = `${loop.id}: ${placeOf(loop)} ${loop.function}`;
    const button = bar("button", label, loop.exclusive_percent, colourOf(loop));
    button.title = label;
    button.onclick = () => onChoose(loop);
    return button;
  });
  const legend = make("p", "hint", "Exclusive share of CPU time");
  if (profile.nests.length > 0) {
    legend.append(
      make("span", "swatch taken"), "Weft's code",
      make("span", "swatch refused"), "left alone, or the original ran",
      make("span", "swatch plain"), "no verdict");
  }
  byId("chart").replaceChildren(...bars, bar("div", "other loops", others, "rest"),
    bar("div", "outside loops", outside, "rest"), legend);
}
