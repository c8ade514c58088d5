import type { Bytes } from "../../base/bytes.ts";
import { NO_BINDINGS } from "../evaluation/assignments.ts";
import { invoke } from "../evaluation/invoke.ts";
import type { Shell } from "../evaluation/shell.ts";

export async function startUp(shell: Shell, rcFile: Bytes | undefined, readsProfile: boolean): Promise<void> {
  const { state, process } = shell;
  if (!state.isInteractive) for (const prompt of ["PS1", "PS2"]) state.variables.unset(prompt);
  const previous = state.variables.text("OLDPWD");
  if (previous !== undefined && (await process.fs.tryStat(previous))?.kind !== "directory")
    state.variables.set("OLDPWD", undefined);
  if (state.options.login_shell && readsProfile) await sourceProfile(shell);
  const file = state.isInteractive ? rcFile : state.variables.text("BASH_ENV");
  if (file && !state.options.posix && (await process.fs.tryStat(file)))
    await invoke(shell, ["source", file], NO_BINDINGS, false);
}

/** A login shell reads the first of these that exists. */
async function sourceProfile(shell: Shell): Promise<void> {
  for (const name of [".bash_profile", ".bash_login", ".profile"]) {
    const path = `${shell.state.variables.text("HOME")}/${name}`;
    if (await shell.process.fs.tryStat(path)) return void (await invoke(shell, ["source", path], NO_BINDINGS, false));
  }
}
