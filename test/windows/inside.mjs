// Runs in node.exe under Wine. It reads its work from one file, and writes the results to another.
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createBash } from "../../dist/index.js";

const [input, output] = process.argv.slice(2);
const env = { set: { LC_ALL: "C.UTF-8", TZ: "UTC" } };
const host = (root) => ({ kind: "host", root });

/** Each gives the options of a session on a directory of the host. */
const FORMS = {
  memory: (_, files) => ({ cwd: "/workspace", files, env }),
  mounted: (root) => ({
    cwd: "/workspace",
    filesystem: { mounts: [{ path: "/workspace", backend: host(root) }] },
    env,
  }),
  overlay: (root) => ({
    cwd: "/workspace",
    filesystem: {
      mounts: [{ path: "/workspace", backend: { kind: "overlay", upper: { kind: "memory" }, lower: host(root) } }],
    },
  }),
  guarded: (root) => ({
    cwd: "/workspace",
    filesystem: {
      mounts: [
        { path: "/workspace", backend: host(root) },
        { path: "/workspace/.git", backend: { kind: "read_only", inner: host(join(root, ".git")) } },
      ],
    },
  }),
  workspace: (workspace) => ({
    workspace,
    policy: false,
    env: { set: { ...env.set, PATH: dirname(process.execPath) } },
  }),
  asking: (workspace) => ({ workspace, policy: { allowEdits: true } }),
};

async function run({ form, files = {}, script, killAt }) {
  const root = join(mkdtempSync(join(tmpdir(), "nacre-test-")), "project");
  mkdirSync(root);
  for (const [name, text] of form === "memory" ? [] : Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  const bash = await createBash(FORMS[form](root, files));
  try {
    if (!killAt) return await bash.exec(script.replaceAll("ROOT", root), { timeoutMs: 60_000 });
    const job = bash.start(script);
    for await (const { text } of job) if (text.includes(killAt)) break;
    const result = await job.kill();
    return { ...result, isAlive: isAlive(Number.parseInt(result.stdout, 10)) };
  } finally {
    await bash.close();
  }
}

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

const results = [];
for (const item of JSON.parse(readFileSync(input, "utf8"))) {
  results.push(await run(item).catch((error) => ({ stdout: "", stderr: error.stack })));
}
writeFileSync(output, JSON.stringify(results));
