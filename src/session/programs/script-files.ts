import type { Bytes } from "../../base/bytes.ts";
import { basename } from "../../base/path.ts";
import { SystemError } from "../../kernel/errno.ts";
import { runInstead } from "../../kernel/gate.ts";
import type { Process } from "../../kernel/process.ts";
import type { Command } from "../../kernel/system.ts";

/** As much of a file as Linux looks at. */
const HEADER_SIZE = 256;
const SHEBANG = /^#![ \t]*([^ \t\n]+)[ \t]*([^\n]*?)[ \t]*(?:\n|$)/;

/** Runs an executable file through the interpreter that its first line names, or else through bash. */
export async function scriptCommand(path: Bytes, process: Process): Promise<Command> {
  const input = await process.openInput(path);
  const header = await input.read(HEADER_SIZE);
  input.close();
  if (header.split("\n", 1)[0].includes("\0")) throw new SystemError("ENOEXEC", path);
  const [, interpreter = "/bin/bash", argument = ""] = SHEBANG.exec(header) ?? [];
  const complain = ({ code, message }: SystemError): Bytes => {
    if (code !== "ENOENT") return `bash: ${path}: ${interpreter}: bad interpreter: ${message}`;
    const advice = process.system.programs.advice(basename(interpreter));
    return `bash: ${path}: cannot execute: required file not found${advice && `\n${advice}`}`;
  };
  return (self) =>
    runInstead(self, [interpreter, ...(argument === "" ? [] : [argument]), path, ...self.argv.slice(1)], { complain });
}

export async function startsWithShebang(path: Bytes, process: Process): Promise<boolean> {
  if ((await process.fs.tryStat(path))?.kind !== "file" || !(await process.fs.allows(path, "read"))) return false;
  const input = await process.openInput(path);
  const start = await input.read(2);
  input.close();
  return start === "#!";
}
