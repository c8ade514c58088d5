// Makes Python's image: the WebAssembly from the pyodide package, the standard library compiled, a snapshot of the
// started interpreter, and the program of its process. That takes a while, so it is kept in .cache/.
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { unzipSync } from "fflate";

const CACHE = fileURLToPath(new URL("../../.cache/python", import.meta.url));
const SOURCE = fileURLToPath(new URL("../../src/", import.meta.url));
const OURS = join(SOURCE, "guests/python/lib");
/** Each file here is appended to the module of the same path. */
const AMENDMENTS = "amendments/";
/** Pyodide's ways into JavaScript, and what needs a browser. */
const LEFT_OUT = /^(_?pyodide\/|__phello__|antigravity|site-packages\/)/;
const NOTICE = `python.wasm, and the standard library in library.bin and memory.bin, come from Pyodide (https://github.com/pyodide/pyodide),
under the Mozilla Public License 2.0 (https://mozilla.org/MPL/2.0/). They hold CPython, under the Python Software
Foundation License (https://docs.python.org/3/license.html, which also covers the libraries that it includes), and
Emscripten's C library, under the MIT License. Some modules of the standard library have lines appended.
`;

const fromPyodide = (name) => readFileSync(createRequire(import.meta.url).resolve(`pyodide/${name}`));
const latin1 = (bytes) => Buffer.from(bytes).toString("latin1");

/** Gives the image's directory. `bundle` turns a TypeScript entry into the text of one module. */
export async function pythonImage(main, bundle) {
  const wasm = fromPyodide("pyodide.asm.wasm");
  const archive = fromPyodide("python_stdlib.zip");
  const scripts = { main: await bundle(main), maker: await bundle(join(SOURCE, "node/python/make-image.ts")) };
  const ours = ownFiles();
  const recipe = readFileSync(fileURLToPath(import.meta.url));
  return cached([wasm, archive, recipe, JSON.stringify([scripts, [...ours]])], async (directory) => {
    writeFileSync(join(directory, "maker.mjs"), scripts.maker);
    const { compile, makeImage } = await import(/* @vite-ignore */ pathToFileURL(join(directory, "maker.mjs")).href);
    rmSync(join(directory, "maker.mjs"));

    const module = new WebAssembly.Module(wasm);
    const library = standardLibrary(archive);
    const compiled = (files) => [
      ...compile(
        module,
        new Map([...library, ...files]),
        [...files.keys()].filter((name) => name.endsWith(".py")),
      ),
    ];
    const bytecode = await cached([wasm, archive, String(LEFT_OUT)], (inner) =>
      writeFileSync(join(inner, "pyc.json"), JSON.stringify(compiled(library))),
    );
    const added = new Map([...ours].map(([name, text]) => amended(library, name, text)));
    const files = new Map([
      ...library,
      ...JSON.parse(readFileSync(join(bytecode, "pyc.json"), "utf8")),
      ...added,
      ...compiled(added),
      ["pip/pyodide-lock.json", latin1(fromPyodide("pyodide-lock.json"))],
      ["pip/pyodide-version.txt", JSON.parse(fromPyodide("package.json")).version],
    ]);
    makeImage(directory, module, files);
    writeFileSync(join(directory, "python.wasm"), wasm);
    writeFileSync(join(directory, "main.mjs"), scripts.main);
    writeFileSync(join(directory, "NOTICE.txt"), NOTICE);
  });
}

function standardLibrary(archive) {
  const files = unzipSync(archive, { filter: ({ name }) => !name.endsWith("/") && !LEFT_OUT.test(name) });
  return new Map(Object.entries(files).map(([name, data]) => [name, latin1(data)]));
}

function ownFiles() {
  const names = readdirSync(OURS, { recursive: true }).filter(
    (name) => statSync(join(OURS, name)).isFile() && !name.includes("__pycache__"),
  );
  return new Map(names.sort().map((name) => [name.replaceAll("\\", "/"), readFileSync(join(OURS, name), "latin1")]));
}

function amended(library, name, text) {
  if (!name.startsWith(AMENDMENTS)) return [name, text];
  const target = name.slice(AMENDMENTS.length);
  if (!library.has(target)) throw new Error(`there is no ${target} to amend`);
  return [target, `${library.get(target)}\n\n${text}`];
}

/** A directory that `fill` makes from `inputs`. It appears whole or not at all, and builds may race for it. */
async function cached(inputs, fill) {
  const hash = inputs.reduce((sum, input) => sum.update(input), createHash("sha256"));
  const directory = join(CACHE, `python-${hash.digest("hex").slice(0, 24)}`);
  if (existsSync(directory)) return directory;
  mkdirSync(CACHE, { recursive: true });
  const draft = mkdtempSync(join(CACHE, "draft-"));
  try {
    await fill(draft);
    renameSync(draft, directory);
  } catch (error) {
    if (!existsSync(directory)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return directory;
}
