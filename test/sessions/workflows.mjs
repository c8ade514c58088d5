import { proxyActivities } from "@temporalio/workflow";

const { exec, callTool } = proxyActivities({
  startToCloseTimeout: "1 minute",
  heartbeatTimeout: "2 seconds",
  retry: { initialInterval: "100 ms" },
});

export async function steps(session) {
  for (const step of ["one", "two", "three"]) await exec({ session, script: `echo ${step} >> log; reached ${step}` });
  return (await callTool({ session, name: "bash", input: { command: "cat log" } })).result.stdout;
}
