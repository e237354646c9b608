import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target", "dist", ".tools", "test-results", "fuzz"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["web/js/**"], languageOptions: { globals: globals.browser } },
  { files: ["web/worker/**"], languageOptions: { globals: globals.worker } },
  { files: ["web/*.js", "npm/**"], languageOptions: { globals: globals.node } },
  // The tests run in Node, and hand functions to the browser.
  { files: ["web/bench/**", "web/screenshots/**", "web/tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
