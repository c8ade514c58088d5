import { randomUUID } from "node:crypto";
import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import type { Bytes } from "../../base/bytes.ts";
import { basename, isAbsolute, joinPath } from "../../base/path.ts";

/** A file for the host's bash to run. */
export interface ScriptFile {
  readonly name: Bytes;
  dispose(): void;
}

/**
 * bash takes BASH_SOURCE only from a file that it reads itself. That is the named file, if it holds just the script.
 * If it does not, because its line ends or its byte order mark were cleaned, a script that uses BASH_SOURCE is copied
 * beside it for the run. Any other needs no file.
 */
export function scriptFile(name: Bytes, script: Bytes, cwd: Bytes): ScriptFile | undefined {
  const onHost = (path: Bytes): Buffer => Buffer.from(isAbsolute(path) ? path : joinPath(cwd, path), "latin1");
  if (!statSync(onHost(name), { throwIfNoEntry: false })?.isFile()) return undefined;
  if (readFileSync(onHost(name), "latin1") === script) return { name, dispose() {} };
  if (!script.includes("BASH_SOURCE")) return undefined;
  const copy = `${name.slice(0, -basename(name).length)}.nacre-${randomUUID().slice(0, 8)}-${basename(name)}`;
  writeFileSync(onHost(copy), script, { encoding: "latin1", flag: "wx", mode: 0o600 });
  return { name: copy, dispose: () => rmSync(onHost(copy), { force: true }) };
}
