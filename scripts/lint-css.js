// Checks the syntax of style sheets, and each property and value against the
// specifications. Debian has no linter for CSS, but has this parser.
"use strict";

const css = require("css-tree");
const fs = require("fs");

for (const path of process.argv.slice(2)) {
  const complain = (line, message) => {
    console.error(`${path}:${line}: ${message}`);
    process.exitCode = 1;
  };
  const sheet = css.parse(fs.readFileSync(path, "utf8"), {
    positions: true,
    onParseError: (error) => complain(error.line, error.message),
  });
  css.walk(sheet, (node) => {
    if (node.type !== "Declaration" || node.property.startsWith("--")) {
      return;
    }
    // A variable's value is not known here, but the property must exist.
    const usesVariable = css.generate(node.value).includes("var(");
    const error = usesVariable
      ? css.lexer.checkPropertyName(node.property)
      : css.lexer.matchProperty(node.property, node.value).error;
    if (error) {
      complain(node.loc.start.line, error.message);
    }
  });
}
