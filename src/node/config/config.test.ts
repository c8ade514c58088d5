import { execFileSync } from "node:child_process";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { CLI, temporaryDirectory } from "../../../test/support/run.ts";
import { ConfigError, loadConfig } from "./index.ts";
import { readConfig } from "./read.ts";
import { fileSchema } from "./schema.ts";

const MANIFEST_LIMITS = { maxCommandCount: 10_000, maxLoopIterations: 10_000 };
const MANIFEST = `agent "assistant" {
  capabilities = ["bash"]
  graph { type = "react" }        # blocks for the agent's own runtime are passed over
}
filesystem {
  mounts = [
    { path = "/workspace", backend = { kind = "host", root = "./workspace" } }
  ]
}
network {
  limits { request_timeout_ms = runtime("FETCH_MS", 8000) }
  policy {
    methods = ["GET"]
    allow   = [{ protocol = "https", hostname = "*.example.com" }]
    addresses { allow_private = false }
  }
}
tool "shell" {
  kind     = "bash"
  cwd      = "/workspace"
  commands = ["git"]
  shared   = true
  env {
    kind = "allow"
    vars = ["HOME", "PATH"]
  }
  limits { max_execution_time_secs = 30 }
}
`;

const optionsWith = (root) => ({
  capabilities: ["bash"],
  filesystem: { mounts: [{ path: "/workspace", backend: { kind: "host", root } }] },
  network: {
    limits: { requestTimeoutMs: 8000 },
    policy: {
      methods: ["GET"],
      allow: [{ protocol: "https", hostname: "*.example.com" }],
      addresses: { allowPrivate: false },
    },
  },
  cwd: "/workspace",
  commands: ["git"],
  shared: true,
  env: { kind: "allow", vars: ["HOME", "PATH"] },
  limits: { ...MANIFEST_LIMITS, maxExecutionTimeSecs: 30 },
});
const SAMPLES = { "a.hcl": MANIFEST, "a.json": JSON.stringify(optionsWith("./workspace"), null, 2) };

const read = (file, text, variables = {}, tool = undefined) => readConfig(file, Buffer.from(text), tool, variables);
const inTool = (body) => `tool "t" {\nkind = "bash"\n${body}\n}\n`;

describe.each(Object.entries(SAMPLES))("%s", (file, sample) => {
  test.each([
    ["as it is", (text) => text],
    ["with a BOM", (text) => `\ufeff${text}`],
    ["with CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["with tabs", (text) => text.replace(/ +/g, "\t")],
    ["with trailing commas", (text) => text.replace(/(["}\d])(\s*[\]}])/g, "$1,$2")],
    ["with comments", (text) => text.replaceAll("\n", " /* a */ // b\n")],
    ["in UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ])("reads the same %s", (_, vary) => {
    expect(read(file, vary(sample))).toEqual(optionsWith(resolve("workspace")));
  });

  test("any mutation gives a result or a positioned error", () => {
    const pieces = fc.constantFrom(
      ...'{}[]()",=:.\\\n#-0é',
      "",
      "${",
      "<<E\n",
      "/*",
      "null",
      "locals.x",
      "secret(",
      "__proto__",
      "kind",
    );
    const edits = fc.array(fc.tuple(fc.nat(sample.length), fc.nat(12), pieces), { minLength: 1, maxLength: 3 });
    const property = fc.property(edits, (list) => {
      const text = list.reduce((all, [at, length, piece]) => all.slice(0, at) + piece + all.slice(at + length), sample);
      try {
        return typeof read(file, text) === "object";
      } catch (error) {
        if (!(error instanceof ConfigError)) throw error;
        return error.column >= 1 && error.column <= text.split("\n")[error.line - 1].length + 1;
      }
    });
    fc.assert(property, { seed: 5, numRuns: 1500 });
  });
});

test.each([
  [
    "a.hcl",
    MANIFEST.replace("time_secs", "time_sec"),
    '27:12: unknown field "max_execution_time_sec"; did you mean "max_execution_time_secs"?',
  ],
  ["a.hcl", MANIFEST.replace("root", "rot"), '7:55: unknown field "rot"; did you mean "root"?'],
  ["a.hcl", MANIFEST.replace("network", "netwrok"), '10:1: unknown block "netwrok"; did you mean "network"?'],
  [
    "a.hcl",
    MANIFEST.replace("capabilities", "capabilites"),
    '2:3: unknown field "capabilites"; did you mean "capabilities"?',
  ],
  ["a.hcl", MANIFEST.replace('= "bash"', '= "bsah"'), '19:14: unknown kind "bsah"; did you mean "bash"?'],
  ["a.hcl", MANIFEST.replace("= 30", '= "soon"'), '27:38: option "limits.max_execution_time_secs" must be a number'],
  ["a.hcl", MANIFEST.replace('"host"', '"hots"'), 'did you mean "host"?'],
  ["a.hcl", MANIFEST.replace(", 8000", ""), "11:33: the environment variable FETCH_MS is not set"],
  ["a.hcl", "", "1:1: this manifest has none of the blocks"],
  ["a.hcl", "policy { deny = [] }", '1:1: "policy" cannot stand at the top'],
  ["a.hcl", inTool("shared = true\nshared = false"), '4:1: "shared" is set twice'],
  ["a.hcl", `${inTool("cwd = locals.a")}locals { a = "\${locals.a}/" }`, 'the local "a" depends on itself'],
  ["a.hcl", inTool(`cwd = ${"[".repeat(10_000)}`), "nested too deeply"],
  [
    "a.hcl",
    `${inTool("cwd = locals.a40")}locals {\na0 = "x"\n${Array.from({ length: 40 }, (_, n) => `a${n + 1} = "\${locals.a${n}}\${locals.a${n}}"\n`).join("")}}`,
    "expands to too much",
  ],
  ["a.json", '{\n  "limits": { "maxJob": 1 }\n}', '2:15: unknown field "maxJob"; did you mean "maxJobs"?'],
  ["a.json", '{ "shared": "yes" }', '1:13: option "shared" must be true or false'],
  ["a.json", '{ "shared": true "cwd": "/" }', '1:18: expected "," or "}"'],
  ["a.json", '{ "workspace": "C:\\src" }', "1:19: unknown escape"],
  ["a.json", Buffer.from('{ "cwd": "/caf\xe9" }', "latin1"), "1:15: this is not UTF-8"],
])("a mistake in %s is placed and explained (%#)", (file, text, message) => {
  expect(() => read(file, text)).toThrow(message);
});

test("locals, heredocs, variables and secrets", () => {
  const text = String.raw`
    locals { names = ["x", { greeting = "hi" }], port = 8080 }
    model "other" { key = vault(secret("ABSENT"), some.where) }
    network {
      headers = { "X-Key": "Bearer #{secret("KEY")}" }
      policy {
        allow { port = locals.port }
        allow { hostname = "a.test" }
      }
    }
    tool "search" { kind = "http" }
    tool "t" {
      kind = "bash"
      shared = runtime("SHARED", false)
      limits { max_jobs = runtime("JOBS"), max_depth = null }
      files = { "my_file" = <<-END
          #{locals.names[1].greeting} $#{HOME}
            \n
        END
      }
      env { set = { plain_name = 1, A = secret("KEY"), B = secret(runtime("NONE", "b")) } }
    }`.replaceAll("#{", () => "${");
  expect(read("a.acl", text, { KEY: "k", SHARED: "true", JOBS: "3" })).toEqual({
    network: { headers: { "X-Key": "Bearer k" }, policy: { allow: [{ port: "8080" }, { hostname: "a.test" }] } },
    shared: true,
    limits: { ...MANIFEST_LIMITS, maxJobs: 3, maxDepth: Infinity },
    files: { my_file: "hi ${HOME}\n  \\n\n" },
    env: { set: { plain_name: "1" }, secrets: { A: "k", B: "b" } },
  });
});

test("a secret that no variable holds is masked too", () => {
  const text = 'network { headers = { Authorization = "Bearer ${secret("KEY")}" } }';
  expect(read("a.hcl", text, { KEY: "hush" }).env).toEqual({ masked: ["hush"] });
});

test("a secret is left out of an error", () => {
  expect(() => read("a.hcl", inTool('shared = secret("KEY")'), { KEY: "hush" })).toThrow(/must be true or false$/);
});

test("one of several bash tools is chosen by its label", () => {
  const text = 'tool "one" { kind = "bash" }\ntool "two" { kind = "bash", shared = true }';
  expect(read("a.hcl", text, {}, "two")).toEqual({ shared: true, limits: MANIFEST_LIMITS });
  expect(() => read("a.hcl", text)).toThrow("several bash tools (one, two)");
  expect(() => read("a.hcl", text, {}, "tow")).toThrow('did you mean "two"?');
});

test("an agent that names no capability has none", () => {
  expect(read("a.hcl", 'agent "a" {}')).toEqual({ capabilities: [], limits: MANIFEST_LIMITS });
});

test("host paths start at the file, and ~ is the home directory", async () => {
  const json = {
    $schema: "x",
    workspace: "..",
    allow: { bash: ["~/app"] },
    policy: { trustedDirs: ["b"] },
    autoBackgroundSecs: null,
  };
  const directory = temporaryDirectory({ "in/nacre.json": JSON.stringify(json) });
  expect(await loadConfig(join(directory, "in/nacre.json"))).toEqual({
    workspace: directory,
    policy: { trustedDirs: [join(directory, "in/b"), join(homedir(), "app")] },
    autoBackgroundSecs: Infinity,
  });
  await expect(loadConfig(join(directory, "none.json"))).rejects.toThrow("cannot read the configuration file");
});

test("the published schema is that of the options (vitest -u rewrites it)", async () => {
  await expect(`${JSON.stringify(fileSchema(), null, 2)}\n`).toMatchFileSnapshot("../../../schema/nacre.schema.json");
});

describe("the manifest runs", () => {
  const script = "pwd; cat note; git --version | cut -c1-3";
  const manifest = () => join(temporaryDirectory({ "agent.hcl": MANIFEST, "workspace/note": "hi\n" }), "agent.hcl");

  test("through nacre run", () => {
    expect(String(execFileSync(process.execPath, [CLI, "run", "--config", manifest(), script]))).toBe(
      "/workspace\nhi\ngit\n",
    );
  });

  test("through nacre mcp", async () => {
    const client = new Client({ name: "test", version: "0" });
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp", "--config", manifest()] }),
    );
    onTestFinished(() => client.close());
    const { content } = await client.callTool({ name: "bash", arguments: { command: script } });
    expect(content[0].text).toContain("/workspace\nhi\ngit\n");
  });
});

test("a manifest's own limits are defaults, and only for a sandbox", () => {
  const limitsOf = (body) => read("a.hcl", inTool(body)).limits;
  expect(limitsOf("limits { max_command_count = 5 }")).toEqual({ ...MANIFEST_LIMITS, maxCommandCount: 5 });
  expect([limitsOf('workspace = "."'), read("a.json", "{}").limits]).toEqual([undefined, undefined]);
});

describe("a tool's own fields", () => {
  const manifest = (held, fields) =>
    `${held ? `agent "a" { capabilities = ${held} }` : ""}\ntool "shell" {\nkind = "bash"\n${fields}\n}`;

  test.each([
    ['["bash"]', 'description = "A shell"\nenabled = true\nconfig = { KEY = runtime("NOT_SET") }', true],
    ['["bash"]', 'enabled = runtime("NOT_SET", "false")', false],
    [undefined, "enabled = false", false],
    [undefined, 'capabilities = ["bash"]', false],
    ["[]", 'capabilities = ["bash"]', false],
    ['["bash"]', 'capabilities = ["bash", "files::write"]', false],
    ['["bash", "files"]', 'capabilities = ["bash", "files::write"]', true],
    ['["shell"]', 'capabilities = ["shell::run"]', false],
    ['["bash", "shell::run"]', 'capabilities = ["shell"]', false],
    ['["bash", "sh"]', 'capabilities = ["shell::run"]', false],
  ])("an agent with %s and a tool with %j: %s", (held, fields, mayCall) => {
    expect(read("a.acl", manifest(held, fields)).capabilities.includes("bash")).toBe(mayCall);
  });

  test("a disabled tool is passed over for an enabled one", () => {
    const text = `${manifest(undefined, "enabled = false")}\ntool "other" {\nkind = "bash"\ncwd = "/other"\n}`;
    expect(read("a.acl", text)).toEqual({ cwd: "/other", limits: MANIFEST_LIMITS });
  });

  test("an empty allow is warned of", async () => {
    const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    await loadConfig(join(temporaryDirectory({ "a.acl": "network {\npolicy { allow = [] }\n}" }), "a.acl"));
    expect(warn).toHaveBeenCalledWith(expect.stringContaining("no URL is allowed"));
  });
});
