/* eslint-env node */
module.exports = {
  root: true,
  extends: "eslint:recommended",
  env: { browser: true, es6: true },
  parserOptions: { ecmaVersion: 2019 },
  rules: {
    // The scripts share one scope, in which tsc checks the names.
    "no-undef": "off",
    "no-unused-vars": ["error", { vars: "local" }],
    // Nothing from a profile may be parsed as markup or code.
    "no-restricted-properties": ["error", { property: "innerHTML" },
      { property: "outerHTML" }, { property: "insertAdjacentHTML" }],
    "no-eval": "error",
    "curly": "error",
    "eqeqeq": "error",
    "indent": ["error", 2],
    "max-len": ["error", 100],
    "prefer-const": "error",
    "quotes": ["error", "double"],
    "semi": "error",
  },
};
