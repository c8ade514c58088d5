import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { run } from "../../../test/support/run.ts";
import { UTILITIES } from "../../commands/registry.ts";
import { KernelClient } from "./client.ts";
import { Mailbox } from "./mailbox.ts";
import { runGuest } from "./run.ts";

/** Runs `script`, in which the command `guest` is `body` on the far side of the bridge. */
async function withGuest(script, body, options?) {
  const mailbox = new Mailbox();
  let resume = (_) => {};
  let thrown: unknown;
  const exchange = (request) =>
    new Promise((resolve) => {
      resume = resolve;
      setImmediate(() => mailbox.deliver(request));
    });
  const kernel = new KernelClient(exchange);
  const worker = {
    start() {
      body(kernel.call.bind(kernel), kernel, exchange)
        .catch((error) => {
          thrown = error;
        })
        .then(() => kernel.exit(0));
      return mailbox.next();
    },
    answer(reply) {
      resume(reply);
      return mailbox.next();
    },
  };
  const pool = { borrow: async () => worker, giveBack() {}, discard() {} };
  UTILITIES.set("guest", () => (process) => runGuest(process, pool));
  const result = await run(script, options);
  if (thrown) throw thrown;
  return result;
}

test("a guest works on files and directories", async () => {
  const { stdout } = await withGuest("guest; cat d/l; stat -c ' %a' d/f", async (call) => {
    await call("mkdir", "d", 0o777);
    expect(await call("chdir", "d")).toBe("/home/agent/d");
    expect(await call("umask", 0o077)).toBe(0o022);
    const { fd } = await call("open", "f", { read: true, write: true, create: true });
    await call("write", fd, "hello world");
    await call("writeAt", fd, "J", 0);
    expect(await call("seek", fd, -5, "current")).toBe(6);
    expect(await call("read", fd, 99)).toBe("world");
    await call("truncate", fd, 5);
    expect(await call("fstat", fd)).toMatchObject({ size: 5 });
    await call("symlink", "f", "l");
    expect((await call("list", ".")).map(({ kind }) => kind)).toEqual(["file", "symlink"]);
  });
  expect(stdout).toBe("Jello 600\n");
});

test("a guest feeds a child, reads its output, and waits for it", async () => {
  await withGuest("guest", async (call) => {
    const [[childIn, toChild], [fromChild, childOut]] = [await call("pipe"), await call("pipe")];
    const fds = [childIn, childOut].map((fd, index) => [index, fd]);
    const pid = await call("spawn", ["sh", "-c", "cat; exit 3"], { fds });
    expect(await call("poll", [fromChild], 1)).toEqual([]);
    await call("writeBehind", toChild, "x".repeat(500_000));
    for (const fd of [childIn, childOut, toChild]) await call("close", fd);
    expect(await call("poll", [fromChild], null)).toEqual([fromChild]);
    let size = 0;
    for (let data = await call("read", fromChild, 1e6); data; data = await call("read", fromChild, 1e6))
      size += data.length;
    expect(size).toBe(500_000);
    expect(await call("wait", pid, null)).toEqual({ pid, status: 3 });
    await expect(call("wait", null, 0)).rejects.toMatchObject({ code: "ECHILD" });
  });
});

test("a guest sends signals, and a caught one interrupts it", async () => {
  await withGuest("guest", async (call, kernel) => {
    const pid = await call("spawn", ["sleep", "100"], {});
    expect(await call("wait", pid, 1)).toBeNull();
    await call("kill", pid, "TERM");
    expect(await call("wait", pid, null)).toEqual({ pid, status: 143, signal: "TERM" });
    await call("onSignal", "ALRM", "catch");
    await call("alarm", 20);
    await expect(call("poll", [], null)).rejects.toMatchObject({ code: "EINTR" });
    expect(kernel.signals).toEqual(["ALRM"]);
  });
});

test("what a guest spawns is shown to the policy", async () => {
  const spawn = async (call) => call("wait", await call("spawn", ["rev"], {}), null);
  const policy = { deny: ["rev"], allow: ["guest"] };
  expect(await withGuest("guest", spawn, { policy })).toMatchObject({ status: "denied" });
});

test("a guest's requests obey the network policy", async () => {
  const server = createServer((request, response) => request.pipe(response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const request = (path) => ({
    url: `http://127.0.0.1:${server.address().port}${path}`,
    method: "POST",
    headers: [],
    body: "ping",
  });
  const policy = { allow: [{ hostname: "127.0.0.1", pathname: "/open" }], addresses: { allowLoopback: true } };
  const body = async (call) => {
    expect(await call("httpRead", (await call("httpSend", request("/open"))).id)).toBe("ping");
    expect(await call("httpSend", request("/closed"))).toMatchObject({ fault: "refused" });
  };
  await withGuest("guest", body, { network: { policy } });
  await withGuest("guest", async (call) => expect(await call("httpSend", request("/open"))).toHaveProperty("fault"));
});

test("wrong arguments are refused, and a malformed request ends that command alone", async () => {
  const wrong = [
    ["grow", -1],
    ["grow", Number.NaN],
    ["read", "length", 1],
    ["write", 1, "\u0100"],
    ["stat", "a\0b"],
    ["open", "f", { mode: "x" }],
    ["spawn", ["true"], { guarded: true }],
    ["kill", -1, "KILL"],
  ];
  const { stdout, stderr } = await withGuest("guest; echo $?", async (call, _, exchange) => {
    for (const args of wrong) await expect(call(...args)).rejects.toMatchObject({ code: "EINVAL" });
    await expect(call("constructor")).rejects.toMatchObject({ code: "ENOTSUP" });
    await exchange({ name: "flush", args: [], output: {} });
  });
  expect([stdout, stderr]).toEqual(["134\n", "guest: crashed: it sent a malformed request\n"]);
});
