import { spawn } from "node:child_process";
import { once } from "node:events";
import { fstatSync } from "node:fs";
import { Socket } from "node:net";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { eventually, isRunning, pidsIn } from "../../../test/support/host.ts";
import { temporaryDirectory } from "../../../test/support/run.ts";
import { DescriptorTable } from "../../kernel/descriptors.ts";
import { READ } from "../../kernel/filesystem.ts";
import { WORKSPACE_LIMITS } from "../../kernel/limits.ts";
import { MemoryMeter } from "../../kernel/memory.ts";
import { NullDevice, Sink, Source } from "../../kernel/open-file.ts";
import { createPipe } from "../../kernel/pipe.ts";
import { Process } from "../../kernel/process.ts";
import { ProcessTable } from "../../kernel/process-table.ts";
import { Run } from "../../kernel/run.ts";
import { Halt } from "../../kernel/unwind.ts";
import { HostStore } from "../files/store.ts";
import { TemporaryDirectory } from "../files/temporary.ts";
import { hostPlatform } from "../os/platform.ts";
import { takeSnapshot } from "./process-snapshot.ts";
import { Supervisor } from "./supervisor.ts";
import { ProcessTree } from "./tree.ts";

const unix = hostPlatform("darwin");

function rig(platform) {
  const temporary = new TemporaryDirectory();
  const supervisor = new Supervisor(platform, temporary);
  onTestFinished(() => supervisor.release().then(() => temporary.close()));
  const run = new Run({ memory: new MemoryMeter(Infinity), processes: new ProcessTable() }, WORKSPACE_LIMITS);
  const env = new Map([["PATH", "/usr/bin:/bin"]]);
  const cwd = temporaryDirectory({ list: "1\n2\n3\n" });
  const state = { run, cwd, output: "" };
  const sink = new Sink((data) => {
    state.output += data;
  });
  state.sh = (script, stdin = new NullDevice(), stdout = sink.retain()) => {
    const fds = new DescriptorTable([stdin, stdout, sink.retain()]);
    const launch = { file: "/bin/sh", argv: ["sh", "-c", script], cwd, env };
    return new Process(run, ["sh"], fds, { cwd, umask: process.umask(), env }).live((self) =>
      supervisor.run(self, launch),
    );
  };
  return state;
}

// FIFOs and `ps`, driven from Linux. test/windows/ runs the ways of Windows.
describe("as on macOS", () => {
  const platform = unix;

  test("a pipeline carries all its input", async () => {
    const shell = rig(platform);
    const { reader, writer } = createPipe();
    const statuses = [shell.sh("cat; exit 3", new Source("x\n".repeat(200_000)), writer), shell.sh("wc -l", reader)];
    expect([await Promise.all(statuses), shell.output.trim()]).toEqual([[3, 0], "200000"]);
  });

  test("a file's position is shared", async () => {
    const shell = rig(platform);
    const file = new HostStore(shell.cwd, { platform: unix }).open("/list", READ);
    await shell.sh("read -r n; echo $n", file.retain());
    expect(file.read(2)).toBe("2\n");
    await shell.sh("cat", file);
    expect(shell.output).toBe("1\n3\n");
  });

  test("a halt ends the program, and keeps its output", async () => {
    const shell = rig(platform);
    const status = shell.sh("trap '' TERM; echo $$; exec sleep 60");
    const pids = await eventually(() => pidsIn(shell.output));
    shell.run.halt(new Halt("timeout", "late"));
    expect([await status, pids.map(isRunning)]).toEqual([124, [false]]);
  });
});

test("a tree gets TERM while its grace lasts", async () => {
  const script = "trap 'exit 7' TERM; echo up; while :; do sleep 0.01; done";
  const child = spawn("/bin/sh", ["-c", script], { detached: true });
  const exit = once(child, "exit");
  await once(child.stdout, "data");
  await new ProcessTree(child.pid, hostPlatform(), { mark: "none" }).destroy(60_000, false);
  expect(await exit).toEqual([7, null]);
});

test("a halt ends many programs at once, with what they started", async () => {
  const shell = rig(hostPlatform());
  const statuses = Array.from({ length: 40 }, () => shell.sh("sleep 60 & echo $!; wait"));
  await eventually(() => expect(pidsIn(shell.output)).toHaveLength(40));
  shell.run.halt(new Halt("timeout", "late"));
  expect(await Promise.all(statuses)).toEqual(Array(40).fill(124));
  expect(pidsIn(shell.output).map(isRunning)).toEqual(Array(40).fill(false));
});

test.runIf(hostPlatform().procfs)("those who ask together share a snapshot, and each sees its own part", async () => {
  const child = spawn("sleep", ["60"]);
  onTestFinished(() => child.kill());
  const [narrow, wide] = await Promise.all([child.pid, undefined].map((since) => takeSnapshot(hostPlatform(), since)));
  const shows = (since, wanted) => narrow.startedSince(since).some(({ pid }) => pid === wanted);
  expect(narrow).toBe(wide);
  expect([shows(undefined, process.pid), shows(child.pid, child.pid)]).toEqual([true, true]);
  // The pids may have wrapped around between the two.
  expect(shows(child.pid, process.pid)).toBe(process.pid > child.pid);
});

test("as on macOS, the end of a FIFO is found though the event loop never reports it", async () => {
  const { emit } = Socket.prototype;
  const spy = vi.spyOn(Socket.prototype, "emit").mockImplementation(function (event, ...args) {
    const isFifo = this._handle?.fd >= 0 && fstatSync(this._handle.fd).isFIFO();
    return event === "end" && isFifo ? false : emit.call(this, event, ...args);
  });
  onTestFinished(() => spy.mockRestore());
  const shell = rig(unix);
  const { reader, writer } = createPipe();
  const status = shell.sh("echo a; sleep 0.1", new NullDevice(), writer);
  const waiter = { wait: (promise) => promise };
  expect([await reader.read(9, waiter), await reader.read(9, waiter), await status]).toEqual(["a\n", "", 0]);
  reader.release();
  await shell.sh("(sleep 0.1; echo late; sleep 0.1) &");
  await shell.run.finished();
  expect(shell.output).toBe("late\n");
});

test("as on macOS, what a program leaves running is found and ended", async () => {
  const shell = rig(unix);
  await shell.sh("sleep 60 >/dev/null 2>&1 & echo $!");
  expect(shell.run.processes.size).toBe(1);
  shell.run.signalAll("TERM");
  await shell.run.finished();
  expect(pidsIn(shell.output).map(isRunning)).toEqual([false]);
});
