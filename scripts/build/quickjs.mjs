import { createHash } from "node:crypto";
import { fileURLToPath } from "node:url";
import { rolldown } from "rolldown";
import { leb128, sized } from "./jq.mjs";

/** The version whose names and layout src/guests/javascript/wasm/ knows. */
const CHECKSUM = "b56fe5094b8751c47b8c32fb5ed4d75afe2dbb43412d3d983ac5d1156af456da";
const SECTIONS = { table: 4, export: 7 };
const TABLE_EXPORT = [5, ...Buffer.from("table"), 1, 0];

/** Exports the table of functions and lets it grow, so that the engine can be given a tracker of rejected promises. */
export function patchQuickJs(module) {
  if (createHash("sha256").update(module).digest("hex") !== CHECKSUM) throw new Error("QuickJS is another version");
  const parts = [module.subarray(0, 8)];
  for (let at = 8; at < module.length; ) {
    const { start, end } = sized(module, at + 1);
    let body = module.subarray(start, end);
    // One table of functions, with its least size and no greatest.
    if (module[at] === SECTIONS.table) body = Buffer.from([1, 0x70, 0, ...body.subarray(3, sized(body, 3).start)]);
    if (module[at] === SECTIONS.export) body = Buffer.from([body[0] + 1, ...body.subarray(1), ...TABLE_EXPORT]);
    parts.push(Buffer.from([module[at], ...leb128(body.length)]), body);
    at = end;
  }
  return Buffer.concat(parts);
}

/** The packages that copy Node's modules get the sandbox's `process`, and not their own stand-in. */
const ownProcess = {
  name: "own-process",
  resolveId: (id) => (id === "process/" ? "\0process.cjs" : null),
  load: (id) => (id === "\0process.cjs" ? "module.exports = globalThis.process;" : null),
};

/** The files that went into each program, whose licences a build must carry. */
export const programModules = new Map();

/** Bundles the library that runs inside QuickJS. Classes keep their names, which scripts print. */
export async function bundleProgram(input) {
  const cwd = fileURLToPath(new URL("../..", import.meta.url));
  // Its files set up globals, though package.json says that no file has side effects.
  const treeshake = { moduleSideEffects: () => true };
  const build = await rolldown({ input, cwd, platform: "browser", plugins: [ownProcess], treeshake });
  const { output } = await build.generate({ format: "cjs", minify: { compress: false, mangle: { keepNames: true } } });
  await build.close();
  programModules.set(input, output[0].moduleIds);
  return output[0].code;
}
