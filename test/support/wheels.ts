import { strToU8, zipSync } from "fflate";
import loadWabt from "wabt";

/** `{ [file name]: bytes }` for a wheel that holds `files`. `headers` go into its metadata. */
export function wheel(name, version, files = {}, headers = [], tag = "py3-none-any") {
  const info = `${name}-${version}.dist-info`;
  const metadata = ["Metadata-Version: 2.1", `Name: ${name}`, `Version: ${version}`, ...headers, ""].join("\n");
  const entries = Object.entries({ ...files, "INFO/METADATA": metadata }).map(([path, data]) => [
    path.replace(/^INFO/, info),
    typeof data === "string" ? strToU8(data) : data,
  ]);
  return { [`${name}-${version}-${tag}.whl`]: zipSync(Object.fromEntries(entries)) };
}

/** Assembles a shared library as Emscripten lays one out, with 128 bytes of data and `tableSize` function pointers. */
export async function sharedLibrary(text, tableSize = 0) {
  const { buffer } = (await loadWabt()).parseWat("library.wat", text).toBinary({});
  const dylink = [8, ...strToU8("dylink.0"), 1, 5, 0x80, 1, 3, tableSize, 0];
  return Uint8Array.of(...buffer.subarray(0, 8), 0, dylink.length, ...dylink, ...buffer.subarray(8));
}
