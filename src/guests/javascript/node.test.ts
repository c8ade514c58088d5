import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { run, session } from "../../../test/support/run.ts";

const node = (code) => `node - <<'EOF'\n${code}\nEOF`;

test("each run starts clean, with fresh randomness", async () => {
  const script = node(
    "console.log(globalThis.left, [].left, Math.random(), crypto.randomUUID()); globalThis.left = Array.prototype.left = 1",
  );
  const [first, second] = [(await run(script)).stdout.split(" "), (await run(script)).stdout.split(" ")];
  expect(second.slice(0, 2)).toEqual(["undefined", "undefined"]);
  expect(second[2]).not.toBe(first[2]);
  expect(second[3]).not.toBe(first[3]);
});

test("a script sees only the session's files, variables and time zone", async () => {
  const script = `env -i A=1 node -p '[{...process.env}, fs.existsSync("${import.meta.filename}"), new Date(0).getHours()]'`;
  expect((await run(script)).stdout).toBe("[ { A: '1' }, false, 0 ]\n");
});

test.each(["for (;;);", '/(a+)+$/.test("a".repeat(60) + "b")', "setInterval(() => {}, 1e6)"])(
  "a deadline stops %s, and the next run works",
  async (code) => {
    expect((await run(`timeout 0.5 ${node(code)}\necho $?; node -p 1`)).stdout).toBe("124\n1\n");
  },
);

test.each(["const all = []; for (;;) all.push(new Uint8Array(1e6))", "Buffer.alloc(1e9)"])(
  "the memory limit stops %s",
  async (code) => {
    const result = await run(node(code), { limits: { maxMemorySize: 64 * 1024 * 1024 } });
    expect(result.exitCode).not.toBe(0);
    expect(result.stderr).toMatch(/memory/i);
  },
);

test("deep nesting costs that command alone", async () => {
  const script = `node -e 'JSON.parse("[".repeat(1e6))' 2>/dev/null || node -e 'eval("(".repeat(1e6))' 2>/dev/null || node -p 1`;
  expect((await run(script)).stdout).toBe("1\n");
});

test("what is absent is named", async () => {
  expect((await run(node('require("node:tls")'))).stderr).toContain("node:tls is not available");
  expect((await run(node("http.createServer()"))).stderr).toContain("http.createServer is not available");
});

test("fetch obeys the network policy, after a redirect too", async () => {
  const seen = [];
  const server = createServer(async (request, response) => {
    seen.push(request.url);
    if (request.url === "/open/away") response.writeHead(302, { location: "/closed" }).end();
    else response.end(JSON.stringify({ body: await text(request) }));
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  const script = node(`
    const reply = await fetch("${origin}/open/a", { method: "POST", body: "é" });
    console.log(reply.status, await reply.json(), await fetch("${origin}/open/away").catch((error) => error.message));`);
  const bash = await session({
    network: {
      policy: { allow: [{ hostname: "127.0.0.1", pathname: "/open/*" }], addresses: { allowLoopback: true } },
    },
  });
  expect((await bash.exec(script)).stdout).toBe("200 { body: 'é' } fetch failed\n");
  expect((await run(script)).stderr).toContain("fetch failed");
  expect(seen).toEqual(["/open/a", "/open/away"]);
});
