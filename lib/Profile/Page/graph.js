// A region's graph: tasklets in their scopes, between the containers that they
// read and those that they write.

const graphSizes =
  { letter: 7.3, row: 24, inset: 10, edges: 70, longestLabel: 90 };

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function makeSvg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, String(value));
  }
  element.append(...children);
  return element;
}

/** @param {string} label */
function labelWidth(label) {
  const { letter, inset, longestLabel } = graphSizes;
  return letter * Math.min(label.length, longestLabel) + 2 * inset;
}

/**
 * @param {string} kind
 * @param {string} label
 * @param {{x: number, y: number, width: number, height: number}} frame
 */
function drawBox(kind, label, frame) {
  const { inset, longestLabel } = graphSizes;
  const shown = label.length > longestLabel
    ? `${label.slice(0, longestLabel - 1)}…` : label;
  return makeSvg("g", {}, makeSvg("title", {}, label),
    makeSvg("rect", { ...frame, class: kind, rx: kind === "container" ? 12 : 3 }),
    makeSvg("text", { x: frame.x + inset, y: frame.y + 16 }, shown));
}

/** @type {(x1: number, y1: number, x2: number, y2: number) => Element[]} */
const drawEdge = (x1, y1, x2, y2) => {
  const bend = graphSizes.edges;
  return [
    makeSvg("path",
      { d: `M${x1},${y1} C${x1 + bend},${y1} ${x2 - bend},${y2} ${x2},${y2}` }),
    makeSvg("path", { class: "arrow", d: `M${x2},${y2} l-6,-3 v6 z` }),
  ];
};

/**
 * The top and bottom of each node, where scopes enclose what follows them.
 * @param {GraphNode[]} nodes
 */
function stackNodes(nodes) {
  const { row, inset } = graphSizes;
  const placed = nodes.map((node) => ({ node, top: 0, bottom: 0 }));
  /** @type {typeof placed} */
  const open = [];
  let y = inset;
  const closeDownTo = (/** @type {number} */ depth) => {
    for (const box of open.splice(depth).reverse()) {
      box.bottom = y;
      y += inset / 2;
    }
  };
  for (const box of placed) {
    closeDownTo(box.node.depth);
    box.top = y;
    y += row;
    open.push(box);
  }
  closeDownTo(0);
  return { placed, bottom: y };
}

/** @param {GraphNode[]} nodes in preorder */
function drawGraph(nodes) {
  const { row, inset, edges } = graphSizes;
  const labelOf = (/** @type {GraphNode} */ node) =>
    node.kind === "tasklet" ? node.label : `${node.kind} ${node.label}`;
  const reads = [...new Set(nodes.flatMap((node) => node.reads))];
  const writes = [...new Set(nodes.flatMap((node) => node.writes))];
  const readWidth = Math.max(0, ...reads.map(labelWidth));
  const writeWidth = Math.max(0, ...writes.map(labelWidth));
  const left = inset + readWidth + edges;
  const right = left + Math.max(...nodes.map(
    (node) => labelWidth(labelOf(node)) + 2 * inset * node.depth));
  const { placed, bottom } = stackNodes(nodes);
  const pitch = row + inset;
  const height =
    Math.max(bottom + inset, pitch * Math.max(reads.length, writes.length) + inset);
  const svg = makeSvg("svg", {
    width: right + edges + writeWidth + inset, height,
    role: "img", "aria-label": "The region's graph",
  });

  /** @type {(names: string[], name: string) => number} */
  const middleOf = (names, name) =>
    height / 2 + pitch * (names.indexOf(name) - (names.length - 1) / 2);
  for (const { node, top, bottom: end } of placed) {
    const [x, farX] = [left + inset * node.depth, right - inset * node.depth];
    const y = top + row / 2;
    svg.append(
      drawBox(node.kind === "tasklet" ? "tasklet" : "scope", labelOf(node),
        { x, y: top, width: farX - x, height: end - top }),
      ...node.reads.flatMap(
        (name) => drawEdge(left - edges, middleOf(reads, name), x, y)),
      ...node.writes.flatMap(
        (name) => drawEdge(farX, y, right + edges, middleOf(writes, name))));
  }
  /** @type {(names: string[], x: number, width: number) => Element[]} */
  const drawContainers = (names, x, width) => names.map((name) => drawBox(
    "container", name, { x, y: middleOf(names, name) - row / 2, width, height: row }));
  svg.append(...drawContainers(reads, inset, readWidth),
    ...drawContainers(writes, right + edges, writeWidth));
  return svg;
}
