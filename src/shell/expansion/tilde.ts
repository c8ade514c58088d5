import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { isWithin } from "../../base/path.ts";
import { systemError } from "../../kernel/errno.ts";
import type { ShellState } from "../state/state.ts";
import type { Context } from "./context.ts";

/** A prefix that names nothing stays as it is. */
export function expandTilde(context: Context, prefix: Bytes): Maybe<Bytes> {
  const { variables, cwd, directories, system } = context.state;
  const unchanged = `~${prefix}`;
  if (prefix === "") return variables.text("HOME") ?? homeOf(context, system.identity.user);
  if (prefix === "+") return variables.text("PWD") ?? unchanged;
  if (prefix === "-") return variables.text("OLDPWD") ?? unchanged;
  if (!/^[+-]?\d+$/.test(prefix)) return homeOf(context, prefix);
  return [cwd, ...directories].at(prefix[0] === "-" ? Number(prefix) - 1 : Number(prefix)) ?? unchanged;
}

async function homeOf({ process }: Context, user: Bytes): Promise<Bytes> {
  const accounts = await process.fs.readFile("/etc/passwd").catch((caught: unknown) => systemError(caught) && "");
  const account = accounts.split("\n").find((line) => line.startsWith(`${user}:`));
  if (account) return account.split(":")[5] ?? "";
  if (user === "root") return "/root";
  return user === process.system.identity.user ? `/home/${user}` : `~${user}`;
}

export function abbreviateHome(state: ShellState, path: Bytes): Bytes {
  const home = state.variables.text("HOME") ?? "";
  return home.length > 1 && isWithin(home, path) ? `~${path.slice(home.length)}` : path;
}
