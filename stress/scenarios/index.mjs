import { GROWTH_SCENARIOS } from "./growth.mjs";
import { SCRIPT_SCENARIOS } from "./scripts.mjs";
import { SESSION_SCENARIOS } from "./sessions.mjs";
import { SURROUNDINGS_SCENARIOS } from "./surroundings.mjs";
import { TOOL_SCENARIOS } from "./tools.mjs";

/**
 * Each is `{ name, run(probe) }`, and fails by throwing. `capSecs` and `heapMb` change its caps,
 * and `mounts` gives it a private mount namespace.
 */
export const SCENARIOS = [
  ...SCRIPT_SCENARIOS,
  ...TOOL_SCENARIOS,
  ...GROWTH_SCENARIOS,
  ...SESSION_SCENARIOS,
  ...SURROUNDINGS_SCENARIOS,
];
