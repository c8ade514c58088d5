import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const DIST = new URL("../dist/", import.meta.url);

// One such character makes V8 hold the whole file at two bytes a character, and read it more slowly.
test("the file that every import loads has only ASCII", () => {
  const core = readdirSync(DIST).find((name) => /^core-.*\.js$/.test(name));
  expect(readFileSync(new URL(core, DIST), "utf8").match(/.{0,40}[^\0-\x7f]/gu)).toBeNull();
});

test("no file names the directory that it was built in", () => {
  const root = fileURLToPath(new URL("..", DIST));
  const files = readdirSync(DIST).filter((name) => /\.(js|cache)$/.test(name));
  expect(files.filter((name) => readFileSync(new URL(name, DIST)).includes(`${root}src`))).toEqual([]);
});

const PROGRAM = `
  const { createBash } = await import(process.argv[1]);
  process.stdout.write((await (await createBash()).exec("seq 3 | grep -v 2 | sed s/3/x/ | sort -r")).output);`;

const node = (...args) => spawnSync(process.execPath, args, { encoding: "utf8" });

test("V8 takes the code cache of each chunk that has one", () => {
  const spy = `const vm = process.getBuiltinModule("vm");
    vm.Script = class extends vm.Script {
      constructor(...given) { super(...given); console.error(this.cachedDataRejected); }
    };`;
  const { stdout, stderr } = node("--input-type=module", "-e", spy + PROGRAM, `${DIST}index.js`);
  expect(stdout).toBe("x\n1\n");
  expect(stderr).toMatch(/^(false\n){5,}$/);
});

test("a cache that V8 refuses changes nothing", () => {
  expect(node("--no-lazy-feedback-allocation", "--input-type=module", "-e", PROGRAM, `${DIST}index.js`).stdout).toBe(
    "x\n1\n",
  );
});

test("the package works in a context of its own, as under Jest", () => {
  const inContext = `
    import { readFileSync } from "node:fs";
    import vm from "node:vm";
    const context = vm.createContext({ process, URL, performance, setTimeout, clearTimeout, TextDecoder, TextEncoder });
    const modules = new Map();
    async function make(url) {
      if (!url.startsWith("node:")) {
        const options = { context, identifier: url, importModuleDynamically: load, initializeImportMeta: (meta) => void (meta.url = url) };
        return new vm.SourceTextModule(readFileSync(new URL(url), "utf8"), options);
      }
      const real = await import(url);
      const fill = function () { for (const name in real) this.setExport(name, real[name]); };
      return new vm.SyntheticModule(Object.keys(real), fill, { context });
    }
    function find(specifier, parent) {
      const { href } = new URL(specifier, parent?.identifier);
      if (!modules.has(href)) modules.set(href, make(href));
      return modules.get(href);
    }
    let queue;
    function load(specifier, parent) {
      queue = Promise.resolve(queue).then(async () => {
        const module = await find(specifier, parent);
        if (module.status === "unlinked") await module.link(find);
        await module.evaluate();
        return module;
      });
      return queue;
    }
    ${PROGRAM.replace("await import(process.argv[1])", "(await load(process.argv[1])).namespace")}`;
  const { stdout } = node("--experimental-vm-modules", "--input-type=module", "-e", inContext, `${DIST}index.js`);
  expect(stdout).toBe("x\n1\n");
});

test("an uncaught error is short, and names its functions", () => {
  const program = "await (await import(process.argv[1])).createBash({ cwdd: '/' })";
  const { stderr } = node("--input-type=module", "-e", program, `${DIST}index.js`);
  expect(stderr).toMatch(/did you mean "cwd"\?\n.*\n\s+at check\S* \(nacre\/core-/);
  expect(stderr.length).toBeLessThan(2000);
});
