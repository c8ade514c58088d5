import type { Process } from "../../kernel/process.ts";
import type { List } from "../../syntax/ast.ts";
import { finalCommandOf } from "./life.ts";
import { compileRedirects } from "./redirect.ts";
import type { Runner } from "./shell.ts";

/** `$(< file)` gives the contents of the file. */
export function compileFileRead(list: List): Runner | undefined {
  const command = list.length === 1 && list[0].rest.length === 0 ? finalCommandOf(list) : undefined;
  if (command?.type !== "simple" || command.words.length + command.assignments.length > 0) return undefined;
  const [{ operator, fd, variable }, ...others] = command.redirects;
  if (operator !== "<" || fd || variable || others.length > 0) return undefined;
  const redirect = compileRedirects(command.redirects);
  return (shell) => redirect(shell, () => copyInput(shell.process));
}

async function copyInput(process: Process): Promise<number> {
  const { stdin } = process;
  if (stdin.file.kind === "directory") return 0;
  for (let chunk = await stdin.read(); chunk !== ""; chunk = await stdin.read()) await process.write(1, chunk);
  return 0;
}
