// A bundler plugin that embeds what guests need, so that an app's own bundle needs no file beside it.
// src/guests/bridge/modules.d.ts lists the three kinds of import.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, resolve } from "node:path";
import { rolldown } from "rolldown";
import { patchJq } from "./jq.mjs";

const PREFIX = "\0embed:";
const require = createRequire(import.meta.url);

/** `target` is "node" or "web". The plugin `runtime` binds `#runtime` in the scripts of workers. */
export function embed(target, runtime) {
  return {
    name: "embed",
    enforce: "pre",
    resolveId: {
      order: "pre",
      filter: { id: /\?(script|base64|compiled)$/ },
      handler(source, importer) {
        const [name, kind] = source.split("?");
        const file = name.startsWith(".") ? resolve(dirname(importer), name) : require.resolve(name);
        if (kind !== "compiled") return `${PREFIX}${file}.${kind}`;
        this.emitFile({ type: "asset", fileName: basename(file), source: contentsOf(file) });
        return { id: `./${basename(file)}`, external: "absolute" };
      },
    },
    load: {
      filter: { id: /^\0embed:/ },
      async handler(id) {
        const [, file, kind] = /^(.*)\.(\w+)$/.exec(id.slice(PREFIX.length));
        const text = kind === "script" ? await bundle(file, target, runtime) : contentsOf(file).toString("base64");
        return { code: `export default ${JSON.stringify(text)};`, map: { mappings: "" } };
      },
    },
  };
}

function contentsOf(file) {
  const contents = readFileSync(file);
  return basename(file) === "jq.wasm" ? patchJq(contents) : contents;
}

async function bundle(input, target, runtime) {
  const platform = target === "node" ? "node" : "browser";
  const build = await rolldown({ input, platform, plugins: [runtime] });
  const { output } = await build.generate({ format: target === "node" ? "cjs" : "esm", minify: true });
  await build.close();
  return output[0].code;
}
