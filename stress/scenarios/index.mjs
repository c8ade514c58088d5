import { GROWTH_SCENARIOS } from "./growth.mjs";
import { JAIL_SCENARIOS } from "./jail.mjs";
import { RUNTIME_SCENARIOS } from "./runtimes.mjs";
import { SCRIPT_SCENARIOS } from "./scripts.mjs";
import { SESSION_SCENARIOS } from "./sessions.mjs";
import { STATE_SCENARIOS } from "./state.mjs";
import { SURROUNDINGS_SCENARIOS } from "./surroundings.mjs";
import { TERMINAL_SCENARIOS } from "./terminals.mjs";
import { TEXT_SCENARIOS } from "./text.mjs";
import { THREAD_SCENARIOS } from "./threads.mjs";
import { TOOL_SCENARIOS } from "./tools.mjs";

/**
 * Each is `{ name, run(probe) }`, and fails by throwing. `capSecs` and `heapMb` change its caps,
 * and `mounts` gives it a private mount namespace.
 */
export const SCENARIOS = [
  ...SCRIPT_SCENARIOS,
  ...TOOL_SCENARIOS,
  ...GROWTH_SCENARIOS,
  ...TEXT_SCENARIOS,
  ...SESSION_SCENARIOS,
  ...SURROUNDINGS_SCENARIOS,
  ...RUNTIME_SCENARIOS,
  ...STATE_SCENARIOS,
  ...TERMINAL_SCENARIOS,
  ...JAIL_SCENARIOS,
  ...THREAD_SCENARIOS,
];
