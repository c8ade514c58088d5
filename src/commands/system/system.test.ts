import { expect, test } from "vitest";
import { run, session } from "../../../test/support/run.ts";

test("the machine is the same on every host", async () => {
  expect((await run("uname -a; nproc; id")).stdout).toBe(
    "Linux sandbox 6.1.0-nacre #1 SMP x86_64 GNU/Linux\n1\nuid=1000(agent) gid=1000(agent) groups=1000(agent)\n",
  );
});

test("timeout leaves none of the descendants running", async () => {
  const { stdout } = await run("timeout 0.2 bash -c 'sleep 30 & (env sleep 30 | cat) & wait'; sleep 0.05; ps -o comm=");
  expect(stdout).toBe("bash\nps\n");
});

test("ps shows nothing of another session", async () => {
  const other = await session();
  other.start("sleep 30");
  expect((await run("ps -o comm=")).stdout).toBe("bash\nps\n");
});

test("a command under nohup outlives a hangup", async () => {
  const { stdout } = await run(
    "mkfifo up go; timeout 5 nohup sh -c 'echo $$ > up; cat go' & kill -HUP $(cat up); echo alive > go; wait",
  );
  expect(stdout).toBe("alive\n");
});
