// Installs the package outside the checkout, from `npm pack` and from a git URL (so from the last commit), and uses it.
// It needs a build, and the npm registry, which is why it is not part of `npm test`.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const SCRIPT = `echo '{"n":[20,22]}' | jq '.n[]' | awk '{ sum += $1 } END { print sum }'`;
// None of these may need a framework.
const SUBPATHS = ["config", "mcp", "ai", "anthropic", "openai", "element", "store", "postgres"];
const PROGRAM = `
  import { createBash } from "nacre";
  import { Tools } from "nacre/sync";
  ${SUBPATHS.map((subpath) => `import "nacre/${subpath}";`).join("\n")}
  const bash = await createBash();
  process.stdout.write((await bash.exec(process.argv[2])).output + new Tools(".").bash("echo sync").content);
  await bash.close();
`;

const run = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });

function installAndUse(app, source) {
  mkdirSync(app);
  writeFileSync(join(app, "package.json"), "{}");
  writeFileSync(join(app, "main.mjs"), PROGRAM);
  run(app, "npm", "install", "--no-audit", "--no-fund", "--loglevel=error", source);
  assert.equal(run(app, process.execPath, "main.mjs", SCRIPT), "42\nsync\n");
  assert.equal(run(app, join(app, "node_modules/.bin/nacre"), "run", SCRIPT), "42\n");
  cpSync(join(ROOT, "examples"), join(app, "examples"), { recursive: true });
  assert.match(run(app, process.execPath, "examples/data-analysis.mjs"), /North \| 3,989.00 \| 3,500.00 \| 114%/);
  console.log(`The import, the command line and Python work from ${source}`);
}

const scratch = mkdtempSync(join(tmpdir(), "nacre-install-"));
try {
  run(ROOT, "npm", "pack", "--ignore-scripts", "--loglevel=error", "--pack-destination", scratch);
  installAndUse(join(scratch, "from-tarball"), join(scratch, readdirSync(scratch)[0]));
  installAndUse(join(scratch, "from-git"), `git+${pathToFileURL(ROOT)}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
