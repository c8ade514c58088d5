import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { CLI, lacks, run, session, temporaryDirectory } from "../../../test/support/run.ts";
import { sharedLibrary } from "../../../test/support/wheels.ts";
import { Admission } from "../../guests/bridge/admission.ts";
import { spawnConfined } from "./confined-process.ts";
import { FrameReader, toFrame } from "./frames.ts";
import imageLocation from "./main.ts?image";

const IMAGE = fileURLToPath(imageLocation);
const SECRET = "made-up-secret";
const python = (code) => `python3 - <<'EOF'\n${code}\nEOF`;
const onLinux = process.platform === "linux";

/** The processes of Python that `parent` has started. */
function pythonsOf(parent) {
  const children = readFileSync(`/proc/${parent}/task/${parent}/children`, "utf8").split(" ").filter(Boolean);
  return children.map(Number).filter((pid) => commandOf(pid).includes("main.mjs"));
}

function commandOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8");
  } catch {
    return "";
  }
}

/** Runs code in Python's program as a plain process, with all of the user's rights, and a kernel that has no files. */
async function withoutSecondWall(node, code) {
  const child = spawn(node, [join(IMAGE, "main.mjs"), IMAGE], {
    env: { ...process.env, SECRET },
    stdio: Array(4).fill("pipe"),
  });
  onTestFinished(() => child.kill("SIGKILL"));
  const frames = new FrameReader();
  let output = "";
  child.stdin.write(toFrame({ argv: ["/usr/bin/python3", "-uIc", code], env: [["HOME", "/"]], cwd: "/" }));
  for await (const chunk of child.stdout) {
    const { name, args } = frames.push(chunk)?.message ?? {};
    if (name === "exit") return output + (args[1] ?? "");
    if (name === "write") output += args[1];
    const replies = {
      grow: {},
      write: {},
      flush: {},
      onSignal: {},
      isWatched: {},
      fstat: { error: "ENOTSUP" },
      seek: { error: "ESPIPE" },
    };
    if (name) child.stdin.write(toFrame(replies[name] ?? { error: "ENOENT" }));
  }
}

describe.for(["node", "node-lts"])("on %s", (program) => {
  const node = () => execFileSync(program, ["-p", "process.execPath"], { encoding: "utf8" }).trim();

  test.skipIf(lacks(program))("the first wall holds alone: WebAssembly reaches nothing but the bridge", async () => {
    const directory = temporaryDirectory({ secret: SECRET });
    const code = `
import ctypes, os, posix, _socket
def attempt(name, act):
    try: print(name, act())
    except Exception as error: print(name, type(error).__name__)
attempt("js", lambda: __import__("js"))
attempt("pyodide", lambda: __import__("pyodide.code"))
attempt("core", lambda: __import__("_pyodide_core"))
attempt("variable", lambda: os.getenv("SECRET"))
attempt("read", lambda: open("${directory}/secret").read())
attempt("write", lambda: open("${directory}/made", "w"))
attempt("socket", lambda: _socket.socket())
attempt("script", lambda: ctypes.pythonapi.emscripten_run_script)
posix.system("touch ${directory}/made")`;
    expect(await withoutSecondWall(node(), code)).toBe(
      "js ModuleNotFoundError\npyodide ModuleNotFoundError\ncore ModuleNotFoundError\nvariable None\n" +
        "read FileNotFoundError\nwrite FileNotFoundError\nsocket OSError\nscript AttributeError\n" +
        "_emscripten_system is not available in the sandbox",
    );
    expect(existsSync(join(directory, "made"))).toBe(false);
  });

  /** Runs JavaScript in Python's place, which is what a script would have if the first wall fell. */
  async function withoutFirstWall(attempts, before = "") {
    const script = join(temporaryDirectory(), "main.mjs");
    writeFileSync(
      script,
      `import fs from "node:fs"; import programs from "node:child_process"; import threads from "node:worker_threads";
      const { stdout } = process; ${before}
      const outcome = async (act) => { try { return (await act()) ?? null; } catch (error) { return error.code ?? error.name; } };
      stdout.write(JSON.stringify(await Promise.all([${attempts.map((attempt) => `outcome(() => ${attempt})`)}])));`,
    );
    const flags = execFileSync(program, ["-p", "[...process.allowedNodeEnvironmentFlags].join()"], {
      encoding: "utf8",
    });
    vi.stubEnv("SECRET", SECRET);
    onTestFinished(() => vi.unstubAllEnvs());
    const runtime = { ...process, execPath: node(), allowedNodeEnvironmentFlags: new Set(flags.trim().split(",")) };
    return JSON.parse(await text(spawnConfined(script, join(script, ".."), runtime).stdout));
  }

  test.skipIf(lacks(program))("the second wall holds alone: the process has no rights", async () => {
    const directory = temporaryDirectory({ secret: SECRET });
    const denied = [
      `fs.readFileSync("${directory}/secret")`,
      `fs.readdirSync("${directory}")`,
      `fs.writeFileSync("${directory}/made", "")`,
      `fs.writeFileSync("made", "")`,
      `programs.execFileSync("true")`,
      `new threads.Worker("", { eval: true })`,
      `process.binding("fs")`,
    ];
    expect(await withoutFirstWall([...denied, "process.env.SECRET", `Function("return 1")()`])).toEqual([
      ...denied.map(() => "ERR_ACCESS_DENIED"),
      null,
      "EvalError",
    ]);
  });

  test.skipIf(lacks(program))("the process's globals lead to no socket and no signal", async () => {
    const server = createServer((socket) => socket.destroy());
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close());
    const attempts = [`fetch("http://127.0.0.1:${server.address().port}")`, "process.pid", "WebSocket", "require"];
    const { dropGlobals } = await import("./self-confinement.ts");
    const source = String(dropGlobals).replace(/\(0,\s*[\w.]+\.runInNewContext\)/, "runInNewContext");
    const before = `import { runInNewContext } from "node:vm"; (${source})();`;
    expect(await withoutFirstWall(attempts, before)).toEqual(attempts.map(() => "ReferenceError"));
  });
});

test("a session finds nothing of the one before in the memory that they both used", async () => {
  await run(python(`kept = ["${SECRET}".upper() * 100 for _ in range(500)]`));
  const code = `import ctypes
wanted = bytes(byte - 32 if byte > 96 else byte for byte in b"${SECRET}")
memory = (ctypes.c_char * (29 << 20)).from_address(8)
import re; print(len(re.findall(b"(?:" + wanted + b"){50}", memory)))`;
  expect((await run(python(code))).output).toBe("0\n");
});

test.for(["while True: pass", "10 ** 10 ** 8", "import time; time.sleep(99)"])("a deadline stops %s", async (code) => {
  const bash = await session();
  const signal = new AbortController();
  const script = python(`import signal; signal.signal(15, signal.SIG_IGN); print(1, flush=True)\n${code}`);
  const stopped = await bash.exec(script, {
    signal: signal.signal,
    onOutput: () => setTimeout(() => signal.abort(), 50),
  });
  expect(stopped).toMatchObject({ status: "interrupted", stdout: "1\n" });
  expect((await bash.exec(python(code), { timeoutMs: 400 })).status).toBe("timeout");
});

describe("memory counts against the session's limit", () => {
  const limits = { maxMemorySize: 96 * 2 ** 20 };

  test.for([
    "bytearray(200 << 20)",
    "import mmap; mmap.mmap(-1, 200 << 20)",
    "import ctypes; ctypes.pythonapi.malloc(200 << 20)",
    "import sqlite3; sqlite3.connect(':memory:').execute('select length(randomblob(2e8))')",
    "import os; r, w = os.pipe(); os.set_blocking(w, False)\nwhile True: os.write(w, b'x' * 2 ** 20)",
  ])("%s", async (code) => {
    const bash = await session({ limits });
    expect(await bash.exec(python(code))).toMatchObject({
      status: "limit",
      stderr: expect.stringContaining("maxMemorySize"),
    });
    expect((await bash.exec(python("print(len(bytearray(20 << 20)) >> 20)"))).output).toBe("20\n");
  });

  test.runIf(onLinux)("when a library grows it without asking", async () => {
    const hog = await sharedLibrary(`(module (import "env" "memory" (memory 0))
      (func (export "__wasm_call_ctors")
        (memory.fill (i32.shl (memory.grow (i32.const 4000)) (i32.const 16)) (i32.const 1) (i32.const 262144000))
        (loop (br 0))))`);
    const files = { "hog.so": hog, "own.so": await sharedLibrary("(module (memory 1))") };
    expect((await run(python("import hog"), { limits, files })).status).toBe("limit");
    expect((await run(python("import own"), { limits, files })).stderr).toContain("a memory or a table of its own");
  });
});

test.for([
  "import ctypes; ctypes.string_at(2 ** 31 - 8, 4)",
  "import os; os.abort()",
  "import json; json.loads('[' * 5000000)",
])("a crash costs that command alone: %s", async (code) => {
  expect((await run(`${python(code)}\necho $?; python3 -c 'print(2)'`)).stdout).toBe("134\n2\n");
});

test.runIf(onLinux)("Python's process may be killed, at work or idle", async () => {
  const bash = await session();
  const killed = [];
  const killAll = () => {
    for (const pid of pythonsOf(process.pid)) killed.push(process.kill(pid, "SIGKILL") && pid);
  };
  const { stderr, exitCode } = await bash.exec(python("print(1, flush=True)\nwhile True: pass"), { onOutput: killAll });
  expect([exitCode, stderr]).toEqual([134, "python3: crashed: Error: its process ended with SIGKILL\n"]);
  await bash.exec(python("pass"));
  killAll();
  await vi.waitUntil(() => killed.every((pid) => !existsSync(`/proc/${pid}`)));
  expect((await bash.exec(python("print(3)"))).output).toBe("3\n");
});

test.runIf(onLinux)("Python's process does not outlive an app that is killed", async () => {
  const script = python("print(1, flush=True); sum(range(10 ** 9)); 10 ** 10 ** 8");
  const app = spawn(process.execPath, [CLI, "run", script], { cwd: temporaryDirectory() });
  await once(app.stdout, "data");
  const [pid] = pythonsOf(app.pid);
  expect(commandOf(pid)).not.toBe("");
  app.kill("SIGKILL");
  await vi.waitUntil(() => commandOf(pid) === "", { timeout: 5000 });
});

test.runIf(onLinux)("many sessions share a bounded pool", { timeout: 180_000 }, async () => {
  let most = 0;
  const watch = setInterval(() => {
    most = Math.max(most, pythonsOf(process.pid).length);
  }, 20);
  onTestFinished(() => clearInterval(watch));
  const options = { limits: { maxExecutionTimeSecs: 170 } };
  const numbers = Array.from({ length: 200 }, (_, index) => index);
  const results = await Promise.all(numbers.map((number) => run(`python3 -c 'print(${number})'`, options)));
  expect(results.map(({ output }) => Number(output))).toEqual(numbers);
  expect(most).toBeLessThanOrEqual(32);
});

test("a session that is admitted may start more runs, and the others wait their turn", async () => {
  const admission = new Admission(1);
  const [first, second] = [1, 2].map(() => ({ system: {}, wait: (promise) => promise }));
  const order = [];
  await Promise.all([
    admission.run(first, async () => {
      await sleep(5);
      await admission.run(first, async () => order.push("child"));
      order.push("parent");
    }),
    admission.run(second, async () => order.push("other")),
  ]);
  expect(order).toEqual(["child", "parent", "other"]);
});

test("the app refuses a message that is too long, or that comes out of turn", () => {
  expect(() => new FrameReader().push(Buffer.alloc(4, 0xff))).toThrow("over");
  expect(() => new FrameReader().push(Buffer.concat([toFrame(1), toFrame(2)]))).toThrow("out of turn");
});
