import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

export default defineConfig([
  globalIgnores(["build*/"]),
  js.configs.recommended,
  {
    files: ["server/dashboard/**"],
    languageOptions: { globals: { ...globals.browser, Chart: "readonly" } },
  },
  { files: ["client/examples/node/**"], languageOptions: { globals: globals.node } },
]);
