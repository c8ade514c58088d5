import { type Bytes, toBuffer } from "../../base/bytes.ts";
import type { Reply, Request } from "../../guests/bridge/protocol.ts";
import { Interpreter } from "../../guests/python/wasm/interpreter.ts";
import { Library } from "../../guests/python/wasm/library.ts";
import { boot, takeSnapshot } from "../../guests/python/wasm/snapshot.ts";
import { syntheticStat } from "../../kernel/open-file.ts";
import { writeImage } from "./image.ts";

// The build's part: see scripts/build/python.mjs.

type Sources = ReadonlyMap<Bytes, Bytes>;

const COMPILE = `
import importlib._bootstrap_external as loader, sys
for name in NAMES:
    path = sys.path[0] + "/" + name
    with open(path, "rb") as file:
        code = compile(file.read(), path, "exec", dont_inherit=True)
    data = loader._code_to_hash_pyc(code, bytes(8), checked=False)
    cached = loader.cache_from_source(path).removeprefix(sys.path[0] + "/")
    sys._kernel_call(b'["compiled", "%s", "%s"]' % (cached.encode(), data.hex().encode()))
`;

/** A kernel with no files, so that nothing of the machine that builds gets into the image. */
function emptyKernel({ name, args }: Request): Reply {
  if (name === "write") process.stderr.write(toBuffer(String(args[1])));
  if (name === "fstat") return { value: syntheticStat("fifo", 0o600) };
  if (name === "poll") return { value: [] };
  if (name === "seek") return { error: "ESPIPE" };
  return ["write", "grow", "flush"].includes(name) ? {} : { error: "ENOENT" };
}

function interpreter(module: WebAssembly.Module, files: Sources): Interpreter {
  return new Interpreter(module, new Library({ names: [...files.keys()], read: (name) => files.get(name) ?? "" }));
}

/** Gives the `.pyc` files of those `sources` that `names` lists. */
export function compile(module: WebAssembly.Module, sources: Sources, names: readonly Bytes[]): Map<Bytes, Bytes> {
  const compiled = new Map<Bytes, Bytes>();
  const collect = (request: Request): Reply => {
    if (request.name !== "compiled") return emptyKernel(request);
    const [name, hex] = request.args.map(String);
    compiled.set(name, Buffer.from(hex, "hex").toString("latin1"));
    return {};
  };
  boot(interpreter(module, sources), collect, COMPILE.replace("NAMES", JSON.stringify(names)));
  return compiled;
}

export function makeImage(directory: string, module: WebAssembly.Module, files: Sources): void {
  writeImage(directory, files, takeSnapshot(interpreter(module, files), emptyKernel));
}
