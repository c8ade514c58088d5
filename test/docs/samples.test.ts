import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import ts from "typescript";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadConfig } from "../../src/node/config/index.ts";
import { borderOf, eventually, usePages } from "../support/browser.ts";
import { CLI, lacks, temporaryDirectory, temporaryRepository } from "../support/run.ts";
import { ROOT, samples } from "./pages.ts";

const NODE_MODULES = dirname(dirname(createRequire(import.meta.url).resolve("typescript/package.json")));
const MODELS = new URL("../support/models.mjs", import.meta.url);
const COMPILER_OPTIONS = {
  strict: true,
  skipLibCheck: true,
  target: ts.ScriptTarget.ES2023,
  module: ts.ModuleKind.NodeNext,
  types: ["node"],
  typeRoots: [join(NODE_MODULES, "@types")],
};
/** A framework's sample is a function, which is called with one of these. */
const SCRIPTED_MODELS = {
  "nacre/ai": 'models.aiModel("echo done")',
  "nacre/anthropic": 'models.anthropicClient([{ command: "echo done" }])',
  "nacre/openai": 'models.openaiModel(models.shellCall("echo done"))',
  "nacre/deepagents": 'models.langchainModel("echo done", "execute")',
  "nacre/langchain": 'models.langchainModel("echo done")',
};

/** A directory in which `nacre` and the frameworks can be imported. */
function app() {
  const outer = temporaryDirectory();
  symlinkSync(NODE_MODULES, join(outer, "node_modules"));
  mkdirSync(join(outer, "app/node_modules"), { recursive: true });
  symlinkSync(ROOT, join(outer, "app/node_modules/nacre"));
  return join(outer, "app");
}

function runInRepository(program, args, cwd = temporaryRepository()) {
  const env = { ...process.env, XDG_STATE_HOME: temporaryDirectory() };
  return spawnSync(program, args, { cwd, env, encoding: "utf8", timeout: 50_000, stdio: ["ignore", "pipe", "pipe"] });
}

test("the TypeScript samples type-check against the package and the frameworks", { timeout: 300_000 }, () => {
  const directory = app();
  const files = samples("ts").map(({ place, code }) => {
    const file = join(directory, `${place.replace(/\W/g, "-")}.mts`);
    writeFileSync(file, code);
    return file;
  });
  const errors = ts.getPreEmitDiagnostics(ts.createProgram(files, COMPILER_OPTIONS));
  expect(ts.formatDiagnostics(errors, ts.createCompilerHost(COMPILER_OPTIONS))).toBe("");
});

test.each(samples("ts"))("$place runs", ({ code }) => {
  const model = Object.entries(SCRIPTED_MODELS).find(([subpath]) => code.includes(`"${subpath}"`))?.[1];
  const call = model ? `import * as models from "${MODELS}"; console.log(await ask(${model}, "go"));` : "";
  const file = join(app(), "sample.mjs");
  writeFileSync(file, ts.transpile(code + call, { target: ts.ScriptTarget.ES2023, module: ts.ModuleKind.ESNext }));
  const { status, stdout, stderr } = runInRepository(process.execPath, [file]);
  expect(status, stderr).toBe(0);
  if (model) expect(stdout).toContain("done");
});

test.each(samples("console"))("$place prints what it shows", ({ code }) => {
  const directory = temporaryRepository();
  for (const [, command, shown] of code.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)) {
    const script = `nacre() { "${process.execPath}" "${CLI}" "$@"; }; ${command}`;
    expect(runInRepository("bash", ["-c", script], directory).stdout, command).toBe(shown);
  }
});

const configurations = ["json", "hcl"].flatMap((language) =>
  samples(language)
    .filter(({ code }) => !/"(mcpServers|hooks)"/.test(code))
    .map((sample) => ({ ...sample, name: `nacre.${language}` })),
);

test.each(configurations)("$place loads", async ({ name, code }) => {
  vi.stubEnv("API_TOKEN", "token");
  onTestFinished(() => vi.unstubAllEnvs());
  expect(await loadConfig(join(temporaryDirectory({ [name]: code }), name))).not.toEqual({});
});

test.each(samples("json").filter(({ code }) => code.includes("mcpServers")))("$place starts a server", ({ code }) => {
  const real = code.replace("/path/to/nacre", ROOT).replace("/path/to/repository", temporaryRepository());
  const { command, args } = JSON.parse(real).mcpServers.shell;
  expect(runInRepository(command, args)).toMatchObject({ status: 0, stderr: "" });
});

const newPage = usePages();

test.skipIf(lacks("chromium")).each(samples("html"))("$place shows a run", async ({ code }) => {
  const directory = app();
  writeFileSync(join(directory, "index.html"), code);
  const page = await newPage();
  await page.route("**/*", (route) =>
    route.fulfill({ path: join(directory, new URL(route.request().url()).pathname) }),
  );
  await page.goto("http://localhost/index.html");
  await eventually(() => borderOf(page.locator("nacre-run"))).toBe("green");
});

test.skipIf(lacks("chromium"))("examples/browser.html has a shell", async () => {
  const page = await newPage();
  await page.route("http://localhost/**", (route) =>
    route.fulfill({ path: join(ROOT, new URL(route.request().url()).pathname) }),
  );
  await page.goto("http://localhost/examples/browser.html");
  await page.getByLabel("Command").fill("jq -r '.[].name' fruit.json | sort");
  await page.keyboard.press("Enter");
  await eventually(() => page.getByRole("log").textContent()).toMatch(/sort\napple\npear\n$/);
});

const EXAMPLE_OUTPUT = {
  "sandbox.mjs": /^apple 18\npear 5\n$/,
  "preview-edits.mjs": /^modified \/project\/README.md\nadded \/project\/TODO\n$/,
  "data-analysis.mjs": /North \| 3,989.00 \| 3,500.00 \| 114%.*best seller is beans/s,
  "workspace.mjs": /Start\n.*Exit code 126.*Matched: ready.*was killed/s,
};

const programs = readdirSync(join(ROOT, "examples")).filter((name) => name.endsWith(".mjs"));

test.each(programs)("examples/%s runs, and changes no file", (name) => {
  const directory = temporaryRepository();
  const { stdout, stderr } = runInRepository(process.execPath, [join(ROOT, "examples", name)], directory);
  expect(stdout, stderr).toMatch(EXAMPLE_OUTPUT[name]);
  expect(readdirSync(directory)).toEqual([".git", "README.md"]);
  expect(readFileSync(join(directory, "README.md"), "utf8")).toBe("hello\n");
});
