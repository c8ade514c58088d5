// Records the answers of .cases files from real bash and the real tools, or checks the built package against them.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { isDeepStrictEqual, parseArgs } from "node:util";
import {
  answerOf,
  CASE_ENVIRONMENT,
  caseFiles,
  FIXTURE,
  formatCases,
  readCases,
  runCase,
} from "../test/support/case-files.mjs";

const USAGE = "usage: cases.mjs record [--all] [--prefix DIR] [FILE...] | check [--show N] [FILE...]";
const RECORDING_LIMIT_MS = 10_000;

/** Lays out the same world as a sandbox has, and confines real bash to it with bubblewrap. `prefix` is its /usr/local. */
function runOnBash(script, prefix) {
  const root = mkdtempSync(join(tmpdir(), "nacre-record-"));
  const put = (path, text) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  try {
    for (const [name, text] of Object.entries(FIXTURE)) put(`workspace/${name}`, text);
    put("passwd", "root:x:0:0::/root:/bin/bash\nagent:x:1000:1000::/home/agent:/bin/bash\n");
    put("group", "root:x:0:\nagent:x:1000:\n");
    for (const directory of ["home", "tmp"]) mkdirSync(join(root, directory));
    const environment = {
      ...CASE_ENVIRONMENT,
      HOME: "/home/agent",

      PATH: "/usr/local/bin:/usr/bin:/bin",
    };
    const confinement = [
      "--unshare-all --die-with-parent --uid 1000 --gid 1000 --cap-drop ALL --hostname sandbox".split(" "),
      "--dev /dev --proc /proc --chdir /workspace".split(" "),
      ["/usr", "/bin", "/lib", "/lib64", "/etc"].flatMap((path) => ["--ro-bind-try", path, path]),
      prefix ? ["--ro-bind", prefix, "/usr/local"] : ["--tmpfs", "/usr/local"],
      ["passwd", "group"].flatMap((name) => ["--ro-bind", join(root, name), `/etc/${name}`]),
      ["--bind", join(root, "workspace"), "/workspace", "--bind", join(root, "home"), "/home/agent"],
      ["--bind", join(root, "tmp"), "/tmp"],
      prefix ? ["--ro-bind", prefix, prefix] : [],
    ].flat();
    // Node's stdio is a socket, which /dev/stdout cannot reopen: the outer shell puts real pipes between.
    const throughPipes = 'set -o pipefail; { "$@" 2>&1 >&3 3>&- | cat >/dev/null; } 3>&1 | cat';
    const command = ["bwrap", ...confinement, "env", "-u", "SHLVL", "bash", "--noprofile", "--norc", "-c", script];
    const run = spawnSync("bash", ["-c", throughPipes, "-", "timeout", `${RECORDING_LIMIT_MS / 1000}`, ...command], {
      env: environment,
      encoding: "utf8",
      stdio: ["ignore", "pipe", "inherit"],
    });
    if (run.error) throw new Error(`could not record this script: ${run.error.message}\n${script}`);
    return { stdout: run.stdout, exit: run.status };
  } finally {
    spawnSync("chmod", ["-R", "u+rwx", root]);
    rmSync(root, { recursive: true, force: true });
  }
}

function record(files, { all, prefix }) {
  process.umask(0o022);
  for (const file of files) {
    const cases = readCases(file);
    const wanted = cases.filter((item) => all || item.exit === undefined);
    for (const item of wanted) Object.assign(item, runOnBash(item.script, prefix));
    writeFileSync(file, formatCases(cases));
    console.log(`${file}: recorded ${wanted.length} of ${cases.length}`);
  }
}

async function check(files, show) {
  const { createBash } = await import("../dist/index.js");
  const clip = (text) => JSON.stringify(text.slice(0, 700));
  let [passed, failed] = [0, 0];
  for (const file of files) {
    for (const item of readCases(file)) {
      if (item.exit === undefined) throw new Error(`${file}:${item.line}: not recorded yet`);
      const { stdout, stderr, exitCode } = await runCase(createBash, item.script);
      if (isDeepStrictEqual(answerOf(item, stdout, exitCode), answerOf(item, item.stdout, item.exit))) passed++;
      else if (++failed <= show) {
        console.log(`--- ${file}:${item.line}\n${item.script}\nwant ${item.exit} ${clip(item.stdout)}`);
        console.log(`got  ${exitCode} ${clip(stdout)}${stderr && `\nerr  ${clip(stderr)}`}`);
      }
    }
  }
  console.log(`${passed}/${passed + failed} (${((100 * passed) / (passed + failed)).toFixed(1)}%)`);
  process.exitCode = failed > 0 ? 1 : 0;
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    prefix: { type: "string" },
    all: { type: "boolean", default: false },
    show: { type: "string", default: "30" },
  },
});
const [action, ...named] = positionals;
const files = named.length > 0 ? named : caseFiles();
if (action === "record") record(files, values);
else if (action === "check") await check(files, Number(values.show));
else throw new Error(USAGE);
