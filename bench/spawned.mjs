import { spawn } from "node:child_process";
import { dirname } from "node:path";
import { directoryOf } from "./inputs.mjs";

/** Runs a program of the host in the workload's directory. */
export function spawned(file, args, workload) {
  return new Promise((resolve) => {
    const child = spawn(file, args, {
      cwd: directoryOf(workload),
      env: { PATH: `/usr/bin:/bin:${dirname(process.execPath)}`, LC_ALL: workload.locale },
      stdio: ["ignore", "pipe", "pipe"],
    });
    const chunks = [];
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.on("close", () => resolve({ stdout: Buffer.concat(chunks).toString() }));
  });
}
