import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { constants, existsSync, openSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { type Bytes, decode } from "../../base/bytes.ts";
import { NullDevice } from "../../kernel/open-file.ts";
import { PipeEnd } from "../../kernel/pipe.ts";
import type { Platform } from "../../kernel/platform.ts";
import type { Process } from "../../kernel/process.ts";
import type { Run } from "../../kernel/run.ts";
import {
  CTRL_C,
  type Display,
  endScriptWith,
  signalForeground,
  TERMINAL_SIZE,
  TERMINAL_TYPE,
  type Terminal,
  type TerminalMode,
  terminalAt,
} from "../../kernel/terminal.ts";
import { Halt } from "../../kernel/unwind.ts";
import { hostCall } from "../files/errors.ts";
import { HostStream } from "../files/stream.ts";
import { findExecutable } from "../os/executables.ts";
import { ask, helperShell, toolPath } from "../os/helper.ts";
import type { Launch } from "../programs/launch.ts";
import { RELAY_SCRIPT } from "./relay-script.ts";

const LIBRARY = "@lydell/node-pty";

/**
 * The library can only use the host's `/dev/ptmx`, which a jail cannot reach, and Node has no `ioctl`. So either of these
 * unlocks the jail's pseudo-terminal at descriptor 3 (TIOCSPTLCK), and sets its size (TIOCSWINSZ).
 */
const UNLOCKERS: Readonly<Record<string, readonly string[]>> = {
  perl: [
    "-e",
    'open(M, "+<&=3") && ioctl(M, 0x40045431, $z = pack("i", 0)) && ioctl(M, 0x5414, $s = pack("S4", @ARGV)) or die $!',
  ],
  python3: [
    "-Ic",
    "import fcntl, struct, sys; fcntl.ioctl(3, 0x40045431, bytes(4)); " +
      "fcntl.ioctl(3, 0x5414, struct.pack('4H', *map(int, sys.argv[1:]), 0, 0))",
  ],
};

/** A pseudo-terminal of the host, or of a jail. The built-in shell and every program of one job share it. */
export class Pty implements Terminal {
  readonly name: Bytes;
  readonly file: HostStream;
  readonly #path: string;
  readonly #run: Run;
  readonly #relay: ChildProcessWithoutNullStreams;
  readonly #shown: Promise<void>;
  /** The program that has it as its controlling terminal. Each program leads a session, so only one at a time can. */
  #owner: Process | undefined;

  private constructor(
    run: Run,
    relay: ChildProcessWithoutNullStreams,
    shown: Promise<void>,
    name: Bytes,
    root: string,
  ) {
    const { O_RDWR, O_NOCTTY, O_NONBLOCK } = constants;
    const path = root + name;
    const fd = hostCall(() => openSync(path, O_RDWR | O_NOCTTY | O_NONBLOCK));
    this.name = name;
    this.file = new HostStream(fd, { read: true, write: true }, { kind: "character", path, named: false });
    this.#path = path;
    this.#run = run;
    this.#relay = relay;
    this.#shown = shown;
  }

  /** `jailRoot` is the way to a jail's files from outside. Throws a `Halt` that says what is missing. */
  static async open(run: Run, display: Display, platform: Platform, jailRoot: string | undefined): Promise<Pty> {
    if (!platform.posix) throw unavailable("host programs cannot be given a terminal on Windows");
    const source = jailRoot ? [`${jailRoot}/dev/pts/ptmx`, ...findUnlocker(platform)] : [findLibrary()];
    const args = ["-e", RELAY_SCRIPT, String(TERMINAL_SIZE.columns), String(TERMINAL_SIZE.rows), ...source];
    const env = { PATH: toolPath(), ELECTRON_RUN_AS_NODE: "1" };
    const relay = spawn(process.execPath, args, { cwd: "/", env, detached: true });
    let complaint = "";
    relay.on("error", (error) => (complaint += `Error: ${error.message}`));
    relay.stdin.on("error", () => undefined);
    relay.stderr.on("data", (text) => (complaint += text));
    const closed = new Promise((resolve) => relay.once("close", resolve));
    const chunks: AsyncIterableIterator<Bytes> = relay.stdout.setEncoding("latin1")[Symbol.asyncIterator]();
    // Nothing else is written until somebody has been told the name.
    const { value: name } = await chunks.next();
    if (!name) {
      await closed;
      throw unavailable(`no pseudo-terminal could be made (${/^\w*Error: (.*)/m.exec(complaint)?.[1] ?? "no reason"})`);
    }
    const shown = (async () => {
      for await (const data of chunks) await display(data);
      await closed;
    })();
    try {
      return new Pty(run, relay, shown, name.trim(), jailRoot ?? "");
    } catch (error) {
      relay.stdin.end();
      throw error;
    }
  }

  type(keys: Bytes): void {
    this.#relay.stdin.write(keys, "latin1");
    if (!keys.includes(CTRL_C)) return;
    // The kernel signals the owner, unless that has asked to read Ctrl-C as a key.
    if (this.#owner && !this.#owner.ended) endScriptWith(this.#owner, "INT");
    else signalForeground(this.#run, "INT");
  }

  async setMode({ echo, canonical }: TerminalMode): Promise<void> {
    const settings = [echo ? "echo" : "-echo", canonical ? "icanon" : "-icanon"];
    await ask("/bin/sh", ["-c", 'stty "$@" <"$0"', this.#path, ...settings], { PATH: toolPath() });
  }

  async close(): Promise<void> {
    this.file.release();
    this.#relay.stdin.end();
    await this.#shown;
  }

  /**
   * Rewrites a launch so that the program starts on this terminal. A program in a jail inherits nothing, so a shell opens
   * the terminal for it by name. The leader of a new session gains a controlling terminal by opening one.
   */
  attach(process: Process, launch: Launch): Launch {
    const env = new Map(launch.env);
    if ((env.get("TERM") ?? "dumb") === "dumb") env.set("TERM", TERMINAL_TYPE);
    const isForeground = !process.ignores("INT") && !(process.fds.find(1) instanceof PipeEnd);
    const owns = isForeground && (!this.#owner || this.#owner.ended);
    if (owns) this.#owner = process;
    if (!owns && !launch.jail) return { ...launch, env };
    const reopened = launch.jail ? process.fds.numbers().filter((fd) => terminalAt(process, fd)) : [];
    for (const fd of reopened) process.fds.set(fd, new NullDevice());
    const shell = helperShell();
    const redirects = reopened.map((fd) => `${fd}<>${this.name}`).join(" ");
    const name = shell.length > 1 ? '-a "$0"' : "";
    const script = `: <${this.name}; exec ${name} "$@" ${redirects}`;
    const words = [...shell, "-c", script, launch.argv[0], launch.file, ...launch.argv.slice(1)];
    const argv = owns && launch.jail ? [findSetsid(), ...words] : words;
    return { ...launch, file: argv[0], argv, env };
  }
}

function unavailable(why: string): Halt {
  return new Halt("denied", `tty is not available: ${why}. Run it without tty`);
}

/** The module that loads the library's binary. Its own `open` would start to read what is typed. */
function findLibrary(): string {
  const main = tryResolve(LIBRARY);
  if (!main) throw unavailable(`it needs the optional package ${LIBRARY}, which is not installed`);
  return join(dirname(main), "requireBinary.js");
}

/** At run time, so that an app's bundler does not look for it. */
function tryResolve(name: string): string | undefined {
  try {
    return createRequire(import.meta.url).resolve(name);
  } catch {
    return undefined;
  }
}

function findUnlocker(platform: Platform): string[] {
  findSetsid();
  for (const [name, args] of Object.entries(UNLOCKERS)) {
    // The system's own: PATH may lead into the workspace, and this runs outside the jail.
    const file = findExecutable(`/usr/bin/${name}`, platform);
    if (file) return [decode(file), ...args];
  }
  throw unavailable("in a jail it needs /usr/bin/perl or /usr/bin/python3, and neither is installed");
}

function findSetsid(): Bytes {
  const file = ["/usr/bin/setsid", "/bin/setsid"].find((path) => existsSync(path));
  if (!file) throw unavailable("in a jail it needs setsid, of util-linux, which is not installed");
  return file;
}
