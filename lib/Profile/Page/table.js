// A table that sorts and filters its rows.

const textOrder = new Intl.Collator("en", { numeric: true });

/** @template Row */
class Table {
  /**
   * @param {string} id
   * @param {Column<Row>[]} columns
   * @param {(row: Row) => void} [onChoose]
   */
  constructor(id, columns, onChoose) {
    this.element = byId(id);
    this.columns = columns;
    this.onChoose = onChoose;
    /** @type {Row[]} */
    this.rows = [];
    /** @type {Row | undefined} */
    this.chosen = undefined;
    /** @type {Column<Row> | undefined} */
    this.sortedBy = undefined;
    this.ascending = true;
    /** @type {Map<Row, HTMLElement>} */
    this.lines = new Map();
  }

  /**
   * Shows those of the rows whose text has every word, even in a hidden column.
   * @param {Row[]} rows
   * @param {string[]} words in lower case
   */
  show(rows, words) {
    const searched = this.columns.filter((column) => column.kind !== "number");
    this.rows = rows.filter((row) => {
      const text = searched.map((column) => column.value(row)).join("\n");
      return words.every((word) => text.toLowerCase().includes(word));
    });
    this.draw();
  }

  /** @param {Row | undefined} chosen */
  mark(chosen) {
    this.chosen = chosen;
    for (const [row, line] of this.lines) {
      line.setAttribute("aria-selected", String(row === chosen));
    }
  }

  /** Absent values go last in either direction. */
  sortedRows() {
    const column = this.sortedBy;
    if (!column) {
      return this.rows;
    }
    return [...this.rows].sort((first, second) => {
      const [a, b] = [column.value(first), column.value(second)];
      if (a === null || b === null) {
        return Number(a === null) - Number(b === null);
      }
      const order = typeof a === "number" && typeof b === "number"
        ? a - b : textOrder.compare(String(a), String(b));
      return this.ascending ? order : -order;
    });
  }

  /** @param {Column<Row>} column */
  heading(column) {
    const button = make("button", "", column.title);
    const cell = make("th", column.kind, button);
    cell.title = column.meaning || "";
    if (column === this.sortedBy) {
      cell.setAttribute("aria-sort", this.ascending ? "ascending" : "descending");
    }
    button.onclick = () => {
      this.ascending =
        column === this.sortedBy ? !this.ascending : column.kind !== "number";
      this.sortedBy = column;
      this.draw();
      const again = this.element.querySelector("[aria-sort] button");
      /** @type {HTMLElement} */ (again).focus();
    };
    return cell;
  }

  /**
   * @param {Row} row
   * @param {Column<Row>[]} columns
   */
  line(row, columns) {
    const line = make("tr", "", ...columns.map((column) => {
      const value = column.value(row);
      const cell = value === null ? make("td", `${column.kind} absent`, "–")
        : make("td", column.kind, column.text ? column.text(row) : String(value));
      cell.title = column.tip ? column.tip(row) : "";
      return cell;
    }));
    const choose = this.onChoose;
    if (choose) {
      line.tabIndex = 0;
      line.onclick = () => choose(row);
      line.onkeydown = (event) => {
        if (event.key === "Enter") {
          choose(row);
        }
      };
    }
    return line;
  }

  draw() {
    const columns = this.columns.filter((column) => !column.hidden);
    this.lines = new Map(
      this.sortedRows().map((row) => [row, this.line(row, columns)]));
    const headings = columns.map((column) => this.heading(column));
    this.element.replaceChildren(
      make("thead", "", make("tr", "", ...headings)),
      make("tbody", "", ...this.lines.values()));
    this.mark(this.chosen);
  }
}

/**
 * @template Row
 * @param {string} title
 * @param {number} decimals
 * @param {(row: Row) => number | null} value
 * @returns {Column<Row>}
 */
function numberColumn(title, decimals, value) {
  const text = (/** @type {Row} */ row) => Number(value(row)).toFixed(decimals);
  return { title, kind: "number", value, text };
}

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => string} value
 * @returns {Column<Row>}
 */
function nameColumn(title, value) {
  return { title, kind: "name", value, tip: value };
}
