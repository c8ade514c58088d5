import { cpSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { ROOT } from "../docs/pages.ts";
import { temporaryDirectory } from "../support/run.ts";

const PORTABLE = `
  import { createBash } from "nacre";
  await using bash = await createBash();
  const bytes = await bash.fs.readFile("a");
  new Response(bytes);
  new Response(bash.fs.createReadStream("a"));
  const text: string = await bash.fs.readFile("a", "utf8");
  // @ts-expect-error: this fails only if the type has not decayed to any
  const count: number = bytes;
`;
const FOR_NODE = `${PORTABLE} const buffer: Buffer = bytes; await bash.fs.readFile("a", text as BufferEncoding);`;
const NODE_TYPES = { types: ["node"], typeRoots: [join(ROOT, "node_modules/@types")], skipLibCheck: true };

test.each([
  ["a browser project without Node's types", PORTABLE, { lib: ["lib.es2022.d.ts", "lib.dom.d.ts"], types: [] }],
  ["a Node project", FOR_NODE, { lib: ["lib.es2022.d.ts"], ...NODE_TYPES }],
  ["a project with the types of both", FOR_NODE, { lib: ["lib.es2022.d.ts", "lib.dom.d.ts"], ...NODE_TYPES }],
])("the built types work in %s", { timeout: 120_000 }, (_, code, settings) => {
  // A copy, since through a link the compiler would find this repository's @types.
  const app = temporaryDirectory();
  const installed = join(app, "node_modules/nacre");
  mkdirSync(join(installed, "dist"), { recursive: true });
  const declarations = readdirSync(join(ROOT, "dist")).filter((name) => name.endsWith(".d.ts"));
  for (const file of ["package.json", ...declarations.map((name) => `dist/${name}`)]) {
    cpSync(join(ROOT, file), join(installed, file));
  }
  writeFileSync(join(app, "main.mts"), code);
  const options = {
    strict: true,
    skipDefaultLibCheck: true,
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.NodeNext,
    ...settings,
  };
  const errors = ts.getPreEmitDiagnostics(ts.createProgram([join(app, "main.mts")], options));
  expect(ts.formatDiagnostics(errors, ts.createCompilerHost(options))).toBe("");
});
