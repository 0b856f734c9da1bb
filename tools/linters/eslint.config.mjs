import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    // The report's scripts are joined into one. Each names what it takes from the others in a
    // `global` comment, and what it gives them in an `exported` comment.
    files: ["**/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
  },
];
