// A bundler plugin that lets the chunks which most runs load start from V8's code cache.
//
// Reading and compiling them is two thirds of the time to a first answer. Node caches no code for an ES module, but it
// does for a script. So such a chunk keeps its imports and exports, and its body becomes the text of a script. The
// cache is an optional file beside it: in an app's bundle, or under another Node, the text is compiled as usual.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Visitor } from "rolldown/utils";

const WARM_UP = fileURLToPath(new URL("warm-up.mjs", import.meta.url));
const RUN_SCRIPT = readFileSync(new URL("run-script.mjs", import.meta.url), "utf8").replace("export ", "");

/** `names` are those of the chunks. */
export function codeCache(names) {
  return {
    name: "code-cache",
    generateBundle(_, bundle) {
      for (const chunk of Object.values(bundle))
        if (chunk.type === "chunk" && names.includes(chunk.name)) chunk.code = asScript(chunk, this.parse(chunk.code));
    },
    writeBundle({ dir }) {
      execFileSync(process.execPath, [WARM_UP, dir], { stdio: "inherit", env: { PATH: process.env.PATH } });
    },
  };
}

/** The script is a function from what the chunk imports to what it exports. It gets `import()` as `$import`. */
function asScript({ code, fileName }, program) {
  const imports = program.body.filter(({ type }) => type === "ImportDeclaration");
  const exports = program.body.filter(({ type }) => type.startsWith("Export"));
  const textOf = ({ start, end }) => code.slice(start, end);
  const namesIn = (nodes) => new Set(nodes.flatMap(({ specifiers }) => specifiers.map(({ local }) => local.name)));

  const edits = [...imports, ...exports].map(({ start, end }) => ({ start, end, text: "" }));
  const lazyImports = new Set();
  new Visitor({
    ImportExpression({ start, source }) {
      edits.push({ start, end: start, text: "$" });
      lazyImports.add(textOf(source));
    },
  }).visit(program);
  const body = edits
    .sort((a, b) => b.start - a.start)
    .reduce((edited, { start, end, text }) => edited.slice(0, start) + text + edited.slice(end), code);

  const taken = namesIn(imports);
  const given = [...namesIn(exports)].filter((name) => !taken.has(name));
  const script = `(function (${["$import", ...taken]}) {"use strict";\n${body}\nreturn [${given}];\n})`;
  // Each specifier is spelt out, so that an app's bundler can follow it.
  const cases = [...lazyImports].map((specifier) => `case ${specifier}: return import(${specifier});`);
  const run = `(${RUN_SCRIPT})(${JSON.stringify(script)}, "nacre/${fileName}")`;
  const load = `(specifier) => { switch (specifier) {\n${cases.join("\n")}\n} }`;
  return [...imports.map(textOf), `const [${given}] = ${run}(${[load, ...taken]});`, ...exports.map(textOf)].join("\n");
}
