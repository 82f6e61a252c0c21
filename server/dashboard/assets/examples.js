// Commands to copy, for panels that have nothing to show yet.

import { hasKey } from "./api.js";
import { fill } from "./dom.js";

/**
 * @param {string} tenant A name that the server has accepted, and so one that a shell takes as is.
 * @param {string} scenario
 */
export function showExamples(tenant, scenario = "default") {
  const flag = tenant === "default" ? "" : ` --tenant ${tenant}`;
  const event = { user_id: "ada", item_id: "teapot", behavior: "view" };
  fill("import-example", `longtail import events events.csv${flag}`);
  fill(
    "feedback-example",
    `curl ${new URL("v1/feedback", location.href)} \\\n` +
      "  -H 'Content-Type: application/json' \\\n" +
      (hasKey() ? '  -H "Authorization: Bearer $KEY" \\\n' : "") +
      `  -d '${JSON.stringify({ tenant, events: [event] })}'`,
  );
  fill(
    "experiment-example",
    `longtail scenario ${scenario} --variant usual --variant bold:budget=0.15${flag}`,
  );
}
