import { homedir } from "node:os";
import { posix, win32 } from "node:path";

/** Where Nacre keeps one kind of thing that outlasts a session. */
export function stateDirectory(
  kind: string,
  os: string = process.platform,
  env = process.env,
  home = homedir(),
): string {
  const path = os === "win32" ? win32 : posix;
  const usual =
    os === "win32"
      ? (env.LOCALAPPDATA ?? path.join(home, "AppData", "Local"))
      : path.join(home, os === "darwin" ? "Library/Application Support" : ".local/state");
  const chosen = env.XDG_STATE_HOME;
  return path.join(chosen && path.isAbsolute(chosen) ? chosen : usual, "nacre", kind);
}
