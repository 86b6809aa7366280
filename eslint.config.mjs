import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "baselines/", "reports/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" },
  },
  { files: ["bench/**", "*.mjs"], languageOptions: { globals: globals.node } },
  {
    // These scripts use each other's top-level names. tsc sees them together, and checks that.
    files: ["src/**/*.js"],
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
  {
    files: ["src/capture/**/*.js"],
    languageOptions: { sourceType: "script" },
    // Another script may be the one that assigns.
    rules: { "prefer-const": "off" },
  },
];
