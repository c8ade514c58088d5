import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Bash } from "../bash.ts";
import { createServer, type Serving } from "./server.ts";
import type { RegisterOptions } from "./tools.ts";

/** Serves one client until it closes stdin. Closing closes `bash` too. */
export function serveOverStdio(bash: Bash, options: RegisterOptions): Serving {
  const connection = serveStdio(() => createServer(bash, options), {
    onerror: (error) => console.error(`nacre: ${error.message}`),
  });
  return {
    ended: new Promise((resolve) => {
      process.stdin.once("end", resolve).once("close", resolve);
      process.stdout.once("error", () => resolve());
    }),
    async close(): Promise<void> {
      await bash.close();
      await connection.close();
      process.stdin.destroy();
    },
  };
}
