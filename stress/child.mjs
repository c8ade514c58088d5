// Runs the one scenario that is named, and prints its report as JSON. The process must then end of its own accord,
// so a timer, worker or descriptor that is left behind shows as a scenario that passed its time cap.
import { createBash } from "../dist/index.js";
import { Probe } from "./probe.mjs";
import { SCENARIOS } from "./scenarios/index.mjs";

const scenario = SCENARIOS.find(({ name }) => name === process.argv[2]);
const probe = new Probe(createBash);
process.on("unhandledRejection", (reason) => probe.fault(`unhandled rejection: ${reason?.reason ?? reason}`));
process.on("warning", (warning) => probe.fault(`warning: ${warning.message}`));
process.once("beforeExit", () => console.log(JSON.stringify(probe.report())));

try {
  await scenario.run(probe);
} catch (error) {
  probe.fault(
    `threw: ${String(error?.message ?? error?.reason ?? error)
      .replace(/\s+/g, " ")
      .slice(0, 200)}`,
  );
}
await probe.closeSessions();
