import { describe, expect, test } from "vitest";
import { run, session } from "../../test/support/run.ts";

describe("processes in memory", () => {
  test("background jobs and pipeline stages run at the same time", async () => {
    // Each waits until all three have started, so running them in turn could never end.
    let arrived = 0;
    let release;
    const together = new Promise((resolve) => {
      release = resolve;
    });
    const meet = async () => {
      if (++arrived === 3) release();
      await together;
    };
    const result = await run("meet & meet | meet; wait; echo met", { customCommands: { meet } });
    expect(result).toMatchObject({ stdout: "met\n", exitCode: 0 });
  });

  test("an endless writer dies of SIGPIPE when its reader ends", async () => {
    const limits = { maxLoopIterations: Infinity, maxCommandCount: Infinity };
    const script = 'while :; do echo y; done | head -1; echo "${PIPESTATUS[@]}"';
    expect(await run(script, { limits })).toMatchObject({ stdout: "y\n141 0\n", stderr: "" });
  });

  test("the reader gets its turn before the writer meets the sandbox's loop limit", async () => {
    expect(await run("while :; do echo y; done | head -1")).toMatchObject({ stdout: "y\n", stderr: "", exitCode: 0 });
  });

  test("a writer is held up while its reader is not reading", async () => {
    let written = 0;
    const flood = async ({ stdout }) => {
      for (;;) {
        await stdout.write("x".repeat(1000));
        written += 1000;
      }
    };
    await run("flood | sleep 0.1", { customCommands: { flood } });
    expect(written).toBeGreaterThan(0);
    expect(written).toBeLessThan(200_000);
  });

  test("both streams keep their order", async () => {
    expect((await run("{ echo a; echo b >&2; echo c; } 2>&1")).stdout).toBe("a\nb\nc\n");
    expect(await run("echo a; echo b >&2; echo c")).toMatchObject({
      stdout: "a\nc\n",
      stderr: "b\n",
      output: "a\nb\nc\n",
    });
  });

  test("a background assignment stays in its own process", async () => {
    expect((await run("x=1; x=2 & wait; echo $x")).stdout).toBe("1\n");
  });

  test("all 256 byte values survive pipes and files", async () => {
    const bytes = Buffer.from(Array.from({ length: 256 }, (_, value) => value));
    const bash = await session({ files: { in: bytes } });
    await bash.exec("cat in | cat | tee out > /dev/null; cat < out > again; cat > supplied", { stdin: bytes });
    for (const name of ["out", "again", "supplied"]) expect(await bash.fs.readFile(name)).toEqual(bytes);
  });

  test("a busy loop lets timers fire", async () => {
    const limits = { maxLoopIterations: Infinity, maxCommandCount: Infinity };
    const result = await run("while :; do :; done", { limits }, { signal: AbortSignal.timeout(30) });
    expect(result).toMatchObject({ status: "interrupted", exitCode: 130 });
  });

  test("a reader that was killed takes nothing from the pipe", async () => {
    const script = "{ sleep 0.2; echo late; } | { timeout 0.02 cat; read -r line; echo got $line; }";
    expect((await run(script)).stdout).toBe("got late\n");
  });
});
