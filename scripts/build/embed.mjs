// A bundler plugin that embeds what guests need, so that an app's own bundle needs no file beside it.
// src/guests/bridge/modules.d.ts lists the kinds of import.
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { rolldown } from "rolldown";
import { patchJq } from "./jq.mjs";
import { pythonImage } from "./python.mjs";
import { bundleProgram, patchQuickJs } from "./quickjs.mjs";

const PREFIX = "\0embed:";
const require = createRequire(import.meta.url);

/** `target` is "node" or "web". The plugin `runtime` binds `#runtime` in the scripts of workers. */
export function embed(target, runtime) {
  return {
    name: "embed",
    enforce: "pre",
    resolveId: {
      order: "pre",
      filter: { id: /\?(script|program|base64|compiled|image)$/ },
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
        if (kind === "image")
          return {
            code: `export default ${JSON.stringify(await placeImage(this, file, runtime))};`,
            map: { mappings: "" },
          };
        const text = await {
          script: () => bundle(file, target, runtime),
          program: () => bundleProgram(file),
          base64: () => contentsOf(file).toString("base64"),
        }[kind]();
        return { code: `export default ${JSON.stringify(text)};`, map: { mappings: "" } };
      },
    },
  };
}

/** Gives the URL of Python's image. A build holds a copy, and the test runner uses it where it is. */
async function placeImage(context, main, runtime) {
  const directory = await pythonImage(main, (input) => bundle(input, "node", runtime, "esm"));
  if (context.environment?.mode === "dev") return pathToFileURL(directory).href;
  for (const name of readdirSync(directory))
    context.emitFile({ type: "asset", fileName: `python/${name}`, source: readFileSync(join(directory, name)) });
  return "./python";
}

function contentsOf(file) {
  const contents = readFileSync(file);
  if (file.includes("quickjs-ng")) return patchQuickJs(contents);
  return basename(file) === "jq.wasm" ? patchJq(contents) : contents;
}

async function bundle(input, target, runtime, format = target === "node" ? "cjs" : "esm") {
  const platform = target === "node" ? "node" : "browser";
  const build = await rolldown({ input, platform, plugins: [runtime, embed(target, runtime)] });
  const { output } = await build.generate({ format, minify: true });
  await build.close();
  return output[0].code;
}
