import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { build } from "esbuild";
import { launchChromium } from "../support/browser.ts";

// Each runtime is started in a directory of its own, with the package installed there as an app would have it.
// It gives `call(name, input)`, which runs a function of checks.mjs inside, and `stop`.

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const IMPORTS = `
  import { createBash } from "nacre";
  import * as checks from ${JSON.stringify(fileURLToPath(new URL("checks.mjs", import.meta.url)))};
  const call = ({ name, input }) => checks[name](createBash, input);
`;
const COMMAND_LINE = `${IMPORTS}
  import { readFileSync } from "node:fs";
  call(JSON.parse(readFileSync(process.argv[2], "utf8"))).then((result) => console.log(JSON.stringify(result)));
`;

function install(directory) {
  mkdirSync(join(directory, "node_modules"), { recursive: true });
  symlinkSync(ROOT, join(directory, "node_modules/nacre"));
  writeFileSync(join(directory, "package.json"), '{ "dependencies": { "nacre": "*" } }');
}

async function bundle(directory, contents, outfile, options) {
  install(join(directory, "app"));
  const stdin = { contents, resolveDir: join(directory, "app") };
  const { warnings } = await build({ stdin, bundle: true, outfile: join(directory, outfile), ...options });
  if (warnings.length > 0) throw new Error(warnings[0].text);
}

function commandLine(directory, program, ...args) {
  return {
    async call(name, input) {
      writeFileSync(join(directory, "input.json"), JSON.stringify({ name, input }));
      const env = { ...process.env, DENO_DIR: join(directory, "cache"), DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" };
      const { stdout } = await promisify(execFile)(program, [...args, "input.json"], { cwd: directory, env });
      return JSON.parse(stdout);
    },
    stop() {},
  };
}

export const installed =
  (program, ...args) =>
  async (directory) => {
    install(directory);
    writeFileSync(join(directory, "main.mjs"), COMMAND_LINE);
    return commandLine(directory, program, ...args, "main.mjs");
  };

export const bundledForNode = (format) => async (directory) => {
  const file = format === "esm" ? "main.mjs" : "main.cjs";
  await bundle(directory, COMMAND_LINE, file, { platform: "node", format });
  return commandLine(directory, process.execPath, file);
};

export async function chromium(directory) {
  await bundle(directory, `${IMPORTS} globalThis.call = call;`, "main.js", { platform: "browser" });
  const server = createServer(({ url }, response) => {
    response.setHeader("content-type", `text/${url === "/" ? "html" : "javascript"}; charset=utf-8`);
    response.end(url === "/" ? '<script src="main.js"></script>' : readFileSync(join(directory, "main.js")));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const browser = await launchChromium();
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  return {
    call: (name, input) => page.evaluate((message) => globalThis.call(message), { name, input }),
    async stop() {
      await browser.close();
      server.close();
    },
  };
}

export async function workerd(directory) {
  const handler = "export default { fetch: async (request) => Response.json(await call(await request.json())) };";
  const options = { platform: "browser", format: "esm", conditions: ["workerd"], loader: { ".wasm": "copy" } };
  await bundle(directory, IMPORTS + handler, "main.js", options);
  const wasm = readdirSync(directory).filter((name) => name.endsWith(".wasm"));
  writeFileSync(
    join(directory, "config.capnp"),
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [
        (name = "main", worker = (compatibilityDate = "2025-01-01", modules = [
          (name = "main.js", esModule = embed "main.js"),
          ${wasm.map((name) => `(name = "${name}", wasm = embed "${name}")`)}
        ])),
        (name = "internet", network = (allow = ["local"])),
      ],
      sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
    );`,
  );
  const child = spawn("workerd", ["serve", "config.capnp", "--control-fd=1"], {
    cwd: directory,
    stdio: ["ignore", "pipe", "inherit"],
    detached: true,
  });
  const [line] = await once(createInterface(child.stdout), "line");
  const url = `http://127.0.0.1:${JSON.parse(line).port}`;
  return {
    call: async (name, input) => (await fetch(url, { method: "POST", body: JSON.stringify({ name, input }) })).json(),
    stop: () => process.kill(-child.pid, "SIGKILL"),
  };
}
