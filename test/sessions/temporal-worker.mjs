// A Temporal worker that tells its parent what it runs, and stalls at one point so that it can be killed there.
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { directoryStore } from "../../dist/store.js";
import { bashActivities } from "../../dist/temporal.js";

const [address, directory, codePath, stallAt] = process.argv.slice(2);

async function reach(point) {
  process.send(point);
  if (point === stallAt) await new Promise(() => {});
}

const reached = async ({ args }) => {
  await reach(`running ${args[0]}`);
  return 0;
};
const activities = bashActivities({ store: directoryStore(directory), options: { customCommands: { reached } } });

async function exec(input) {
  const result = await activities.exec(input);
  await reach(`stored ${input.script.split(" ")[1]}`);
  return result;
}

process.on("disconnect", () => process.exit());
Runtime.install({ logger: new DefaultLogger("ERROR") });
const worker = await Worker.create({
  connection: await NativeConnection.connect({ address }),
  taskQueue: "shell",
  workflowBundle: { codePath },
  activities: { ...activities, exec },
  // Otherwise the server waits for the killed worker before it gives the workflow to another.
  maxCachedWorkflows: 0,
});
await worker.run();
