import { type Bytes, decode, encode, type Text } from "../../base/bytes.ts";
import type { HostPath } from "../../base/path.ts";
import { SystemError } from "../../kernel/errno.ts";
import { type Invocation, type Platform, unixPlatform } from "../../kernel/platform.ts";

type Variables = Readonly<Record<string, string | undefined>>;

export function hostPlatform(os: string = process.platform, env: Variables = process.env): Platform {
  return os === "win32" ? windows(env) : unixPlatform(os);
}

export function windowsDirectory(env: Variables = process.env): HostPath {
  return env.SystemRoot ?? env.SYSTEMROOT ?? "C:\\Windows";
}

const DRIVE = /^([a-z]):(?:[\\/]|$)/i;
const UNC = /^\\\\(?=[^\\?.])/;
const NAMESAKES = /\/(find|sort|timeout|tree|expand|more|bash|whoami|hostname)\.(exe|com)$/;

/** `C:\src` is `/c/src` to a script, and `\\server\share` is `/unc/server/share`. */
function windows(env: Variables): Platform {
  const systemRoot = windowsDirectory(env);
  const extensions = (env.PATHEXT ?? ".COM;.EXE;.BAT;.CMD")
    .toLowerCase()
    .split(";")
    .filter((extension) => /^\.(com|exe|bat|cmd)$/.test(extension));
  const toVirtual = (path: string): Bytes => fromWindowsPath(encode(path));
  return {
    name: "Windows",
    posix: false,
    procfs: false,
    ignoresCase: true,
    toVirtual,
    toHost: toWindowsPath,
    toHostArgument: (path) =>
      path.replace(/^\/([a-z])\//, (_, drive: string) => `${drive.toUpperCase()}:/`).replace(/^\/unc\//, "//"),
    acceptPath: (path) => fromWindowsPath(fromWindowsDevice(path)),
    acceptDevice: fromWindowsDevice,
    toVirtualList: (list) =>
      list
        .split(";")
        .filter((entry) => entry !== "")
        .map((entry) => toVirtual(entry.replaceAll('"', "")))
        .join(":"),
    toHostList: (list) =>
      (list.match(/[a-z]:[\\/][^:]*|[^:]+/gi) ?? [])
        .map((entry) => (/^\/([a-z](\/|$)|unc\/.)/i.test(entry) ? toWindowsPath(entry) : decode(entry)))
        .join(";"),
    executableNames: (name) =>
      extensions.some((extension) => name.toLowerCase().endsWith(extension))
        ? [name]
        : extensions.map((extension) => name + extension),
    isNamesake: (path) =>
      path.toLowerCase().startsWith(`${toVirtual(systemRoot).toLowerCase()}/`) && NAMESAKES.test(path.toLowerCase()),
    invocation: (file, args) =>
      /\.(cmd|bat)$/i.test(file) ? batchInvocation(`${systemRoot}\\System32\\cmd.exe`, file, args) : { file, args },
  };
}

function fromWindowsDevice(path: Bytes): Bytes {
  return /^nul:?$/i.test(path) ? "/dev/null" : path;
}

function fromWindowsPath(path: Bytes): Bytes {
  const rooted = path.replace(DRIVE, (_, drive: string) => `/${drive.toLowerCase()}/`).replace(UNC, "/unc/");
  const slashed = rooted.replaceAll("\\", "/");
  return rooted === path ? slashed : slashed.replace(/^(\/.)\/$/, "$1");
}

function toWindowsPath(path: Bytes): HostPath {
  // A backslash would be a separator that the mount table has not seen, and a colon names a stream or a drive.
  if (/[\\:]/.test(path)) throw new SystemError("EINVAL");
  const [, volume = "", ...names] = decode(path).split("/");
  if (/^[a-z]$/i.test(volume)) return `${volume.toUpperCase()}:\\${names.join("\\")}`;
  if (volume === "unc" && names.length > 0) return `\\\\${names.join("\\")}`;
  throw new SystemError("ENOENT");
}

/** Only cmd.exe runs a batch file, and it reads the line by rules of its own, in which `%` and `&` are live. */
function batchInvocation(cmd: HostPath, file: string, args: readonly Text[]): Invocation {
  if (args.some((arg) => /[\r\n]/.test(arg))) {
    throw new SystemError("EINVAL", undefined, "a batch file cannot be given an argument with a line break");
  }
  const line = [file, ...args].map(quoteForBatch).join(" ");
  return { file: cmd, args: ["/d", "/e:on", "/v:off", "/s", "/c", `"${line}"`], verbatim: true };
}

function quoteForBatch(word: string): string {
  if (/^[\w.:/\\@+-]+$/.test(word)) return word;
  const quoted = word.replace(/(\\*)("|$)/g, "$1$1$2$2");
  // Nothing escapes `%`, but an empty substring of a variable after it keeps it from pairing with the next.
  return `"${quoted.replaceAll("%", "%%cd:~,%")}"`;
}
