// The world around a script fails: each gives a clear error, loses nothing already written, and leaves the session usable.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { AWKWARD_NAMES, usesOfName } from "../scripts/names.mjs";

const KEPT = "kept\n".repeat(8000);

function mounted(root, backend = { kind: "host", root }) {
  return { cwd: "/data", filesystem: { mounts: [{ path: "/data", backend }] } };
}

function smallDisk(directory) {
  execFileSync("mount", ["-t", "tmpfs", "-o", "size=64k", "none", directory]);
  return directory;
}

const newDirectory = () => mkdtempSync(join(tmpdir(), "mount-"));

/** How a directory is handed to a session. */
const FORMS = {
  "a host mount": mounted,
  "an overlay": (root) => mounted(root, { kind: "overlay", upper: { kind: "host", root }, lower: { kind: "memory" } }),
  "a workspace": (workspace) => ({ workspace, policy: false }),
};

/** Each with its exit code on a full disk. */
const FILLERS = [
  ["yes > f", 1],
  ["seq 100000 | tee f > /dev/null", 1],
  ["for i in {1..200}; do printf %999s >> f || exit; done", 1],
  ["cp keep f", 1],
  ["sed -i s/kept/changed/ keep", 4],
  ["sort -o f keep", 2],
  ["awk '{ print > \"f\" }' keep", 2],
  ["tar cf f keep", 2],
  ["dd if=keep of=f", 1],
  ["split -l 100 keep", 1],
];

function fullDisk([form, optionsFor]) {
  return {
    name: `faults: a full disk under ${form}`,
    mounts: true,
    async run(probe) {
      const root = smallDisk(newDirectory());
      writeFileSync(join(root, "keep"), KEPT);
      const bash = await probe.session(optionsFor(root));
      for (const [script, expected] of FILLERS) {
        const { stdout, stderr, exitCode } = await bash.exec(`echo before; ${script}`);
        if (exitCode !== expected || !/No space left|Wrote only/.test(stderr))
          probe.fault(`${script}: ${exitCode} ${stderr}`);
        assert.equal(stdout, "before\n");
        assert.ok(readFileSync(join(root, "keep"), "utf8") === KEPT, `${script} damaged its input`);
        await bash.exec("rm -f f x??");
        assert.deepEqual(readdirSync(root), ["keep"], `${script} left a file behind`);
      }
    },
  };
}

const fullTemporaryDirectory = {
  name: "faults: a full temporary directory under a workspace",
  mounts: true,
  async run(probe) {
    const workspace = newDirectory();
    process.env.TMPDIR = smallDisk(newDirectory());
    writeFileSync(join(tmpdir(), "filler"), "x".repeat(64 * 1024));
    const bash = await probe.session({ workspace, policy: false });
    const { text } = await bash.tools[0].call({ command: "cat <<< first | cat; seq 100000" });
    assert.match(text, /^first\n.*no room to save.*\n100000\b/s);
  },
};

function vanishing([form, optionsFor]) {
  return {
    name: `faults: ${form} that vanishes`,
    async run(probe) {
      const root = newDirectory();
      const vanish = () => rmSync(root, { recursive: true });
      const bash = await probe.session({ ...optionsFor(root), shared: true, customCommands: { vanish } });
      const { stdout, stderr, exitCode } = await bash.exec("echo a > f; cat f; vanish; ls; cat f; echo b > g");
      assert.deepEqual([stdout, exitCode], ["a\n", 1]);
      assert.match(stderr, /g: No such file or directory/);
      assert.doesNotMatch((await bash.exec("ls; echo c > g")).stderr, /^$|internal error/);
      mkdirSync(root);
      assert.equal((await bash.exec("echo back")).stdout, "back\n");
    },
  };
}

const BROKEN_COMMANDS = {
  throws() {
    throw new Error("broken");
  },
  rejects: () => Promise.reject(new Error("broken")),
  "throws what has no text"() {
    throw Object.create(null);
  },
  "overflows the stack": function again() {
    return again() + 1;
  },
  "writes what is no text": ({ stdout }) => stdout.write(7),
  "leaves a failing call unawaited"({ fs, stdout }) {
    stdout.write(undefined);
    return fs.readFile("missing");
  },
};

function brokenCommand([what, broken]) {
  return {
    name: `faults: a custom command that ${what}`,
    async run(probe) {
      const bash = await probe.session({ customCommands: { broken } });
      const { stdout, stderr } = await bash.exec("echo before; yes | broken; echo $?");
      assert.equal(stdout, "before\n1\n");
      assert.match(stderr, /^broken: ./);
    },
  };
}

function runawayCommand(what, runaway) {
  return {
    name: `faults: a custom command that ${what}`,
    async run(probe) {
      const bash = await probe.session({ customCommands: { runaway } });
      const result = await probe.watchDeadline(200, () => bash.exec("echo before; runaway", { timeoutMs: 200 }));
      assert.equal(result.status, "timeout");
      assert.match(result.stdout, /^before\n/);
    },
  };
}

function brokenListener([what, onOutput]) {
  return {
    name: `faults: an onOutput that ${what}`,
    async run(probe) {
      const bash = await probe.session();
      const { stdout, stderr } = await bash.exec("echo before | tee f; sleep 5", { onOutput });
      assert.equal(stdout, "before\n");
      assert.match(stderr, /onOutput threw/);
      assert.equal((await bash.exec("echo next")).stdout, "next\n");
    },
  };
}

function ordinaryName(name) {
  return {
    name: `names: ${name}`,
    async run(probe) {
      const bash = await probe.session();
      for (const [script, expected] of usesOfName(name)) {
        const { output } = await bash.exec(`cd $(mktemp -d); ${script}`);
        if (output !== expected) probe.fault(`${script} gave ${JSON.stringify(output)}`);
      }
      assert.deepEqual(Object.keys(Object.prototype), []);
    },
  };
}

export const SURROUNDINGS_SCENARIOS = [
  ...Object.entries(FORMS).map(fullDisk),
  fullTemporaryDirectory,
  ...Object.entries(FORMS).map(vanishing),
  ...Object.entries(BROKEN_COMMANDS).map(brokenCommand),
  runawayCommand("never returns", () => new Promise(() => {})),
  runawayCommand("writes for ever", async ({ stdout }) => {
    for (;;) await stdout.write("x");
  }),
  ...Object.entries(BROKEN_COMMANDS).slice(0, 4).map(brokenListener),
  ...AWKWARD_NAMES.map(ordinaryName),
];
