import { type Bytes, detach } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { ResourceLimits } from "../../kernel/host-processes.ts";
import type { Process } from "../../kernel/process.ts";
import type { Signal } from "../../kernel/signals.ts";
import type { System } from "../../kernel/system.ts";
import type { Command, Statement } from "../../syntax/ast.ts";
import type { Builtin } from "../builtins/builtin.ts";
import type { ReadOrder } from "../builtins/read.ts";
import type { EvalCache } from "../evaluation/eval-cache.ts";
import type { Shell } from "../evaluation/shell.ts";
import { DEFAULT_OPTIONS, OPTION_LETTERS, type OptionName, type Options, SET_OPTIONS, withOption } from "./options.ts";
import { Positionals } from "./positionals.ts";
import { SharedMap } from "./shared-map.ts";
import { STANDARD_VARIABLES } from "./standard-variables.ts";
import { Variables } from "./variables.ts";

const NO_BUILTINS: ReadonlyMap<Bytes, Builtin> = new Map();

export interface ShellFunction {
  readonly body: Command;
  readonly run: (shell: Shell) => Maybe<number>;
  /** The size of its text. */
  readonly length: number;
  /** The file that defined it, and the line. */
  readonly source: Bytes;
  readonly line: number;
  /** Whether sourced code defined it, which the guard treats differently. */
  readonly sourced: boolean;
  /** Of READONLY, TRACED and EXPORTED. */
  readonly attributes: number;
}

/** A function call, a sourced file or the main script: one entry each of FUNCNAME, BASH_SOURCE and BASH_LINENO. */
export interface Frame {
  readonly caller: Frame | undefined;
  readonly name: Bytes;
  readonly source: Bytes;
  readonly callLine: number;
  readonly args: readonly Bytes[];
}

/** What `&`, `coproc` or a process substitution started. */
export interface ShellJob {
  /** 0 for one that `jobs` does not list, but that `wait` still knows. */
  number: number;
  readonly statement: Statement | undefined;
  /** The stages of a pipeline; the last gives `$!`. */
  pids: readonly number[];
  /** Empty once it has ended, so that a shared shell does not keep old runs alive. */
  processes: readonly Process[];
  /** A number once it has ended. */
  status: Maybe<number>;
  /** What ended it, if a signal did. */
  signal?: Signal | undefined;
}

/** All that a shell remembers from one command to the next. Plain fields hold values that are never changed in place. */
export class ShellState {
  readonly system: System;
  readonly variables: Variables;
  readonly functions: SharedMap<ShellFunction>;
  /** From the environment, until the shell first runs. */
  unparsedFunctions: readonly (readonly [name: Bytes, text: Bytes])[] = [];
  readonly aliases: SharedMap<Bytes>;
  /** Actions by signal name, or by EXIT, ERR, DEBUG or RETURN. An empty one ignores the signal. */
  readonly traps: SharedMap<Bytes>;
  /** Those that sourced code set. */
  sourcedTraps: readonly Bytes[] = [];
  /** Signals that were ignored when the shell started, which it cannot trap or reset. */
  lockedSignals: readonly Bytes[] = [];
  options: Options = DEFAULT_OPTIONS;
  /** What `local -` saved, for when the running function returns. */
  optionsToRestore: Options | undefined;

  /** `$0` */
  name: Bytes = "bash";
  /** The letter that ends `$-`: how the script came in. */
  invocation: "c" | "s" | "" = "c";
  /** Started as `sh`, which scripts expect to have the `echo` of dash. */
  isSh = false;
  /** BASH_EXECUTION_STRING */
  argumentScript: Bytes | undefined;
  params = Positionals.NONE;
  /** Whether `set` has replaced them since a file was last sourced. */
  paramsWereSet = false;
  status = 0;
  pipeStatus: number | readonly number[] | undefined;
  /** `$_` */
  lastArgument: Bytes = "bash";
  /** `$$`, which a shared shell keeps from call to call. */
  pid = 0;
  /** BASHPID */
  ownPid = 0;
  lastBackgroundPid: number | undefined;
  jobs: readonly ShellJob[] = [];
  subshellLevel = 0;

  line = 0;
  /** BASH_COMMAND */
  command: Command | Bytes = "";
  frame: Frame | undefined;
  functionLevel = 0;

  /** As `cd` was told it, links and all. */
  cwd: Bytes = "/";
  /** What lies under the cwd for `popd`, top first. */
  directories: readonly Bytes[] = [];
  /** Undefined until the script sets one. */
  umask: number | undefined;
  /** What `ulimit` has set, by option letter. */
  resourceLimits: ResourceLimits | undefined;
  readonly hashed: SharedMap<HashedProgram>;
  startingPath: Bytes | undefined;
  builtins: ReadonlyMap<Bytes, Builtin> = NO_BUILTINS;
  disabledBuiltins: ReadonlySet<Bytes> | undefined;

  /** Undefined until a script seeds RANDOM. */
  random: { readonly seed: number; readonly last: number } | undefined;
  /** When SECONDS was 0. */
  startedMs = Date.now();
  /** How far `getopts` has got within a bundle such as `-abc`. */
  optionOffset = 0;

  /** Started with `-i`. There is no terminal, so this changes little but `$-`. */
  isInteractive = false;
  /** What holds while no variable names a locale: UTF-8, unless one did at the start and has been taken away. */
  defaultsToUtf8 = true;
  /** Read at nearly every expansion, so they are kept until the variables behind them change. */
  knownIfs: Bytes | undefined;
  knownUtf8: boolean | undefined;
  /** What `read` made of its arguments last time. */
  lastRead: ReadOrder | undefined;
  /** The texts that `eval` has compiled lately. Subshells share it. */
  evaluated: EvalCache | undefined;
  #disposed = false;

  constructor(system: System, parent?: ShellState) {
    if (parent) Object.assign(this, parent);
    this.system = system;
    this.params.retain();
    this.variables = new Variables(this, parent?.variables ?? STANDARD_VARIABLES);
    this.functions = new SharedMap(system.memory, parent?.functions);
    this.aliases = new SharedMap(system.memory, parent?.aliases);
    this.traps = new SharedMap(system.memory, parent?.traps);
    this.hashed = new SharedMap(system.memory, parent?.hashed);
  }

  /** An independent shell, which shares its data with this one until either changes it. */
  copy(): ShellState {
    return new ShellState(this.system, this);
  }

  /** Gives its memory back. */
  dispose(): void {
    if (this.#disposed) return;
    this.#disposed = true;
    this.variables.dispose();
    this.params.release();
    this.functions.clear();
    this.aliases.clear();
    this.traps.clear();
    this.hashed.clear();
  }

  /** Takes over `list`. */
  setParams(list: Bytes[]): void {
    this.takeParams(Positionals.of(this.system.memory, list));
  }

  /** Takes over the caller's reference to `params`. */
  takeParams(params: Positionals): void {
    this.params.release();
    this.params = params;
  }

  setCwd(path: Bytes): void {
    this.cwd = path;
    this.variables.set("PWD", path);
  }

  setOption(name: OptionName, on: boolean): void {
    this.options = withOption(this.options, name, on);
  }

  rememberProgram(name: Bytes, path: Bytes | undefined, hits = 0): void {
    this.hashed.set(name, { path: path && detach(path), hits, length: path?.length ?? 0 });
  }

  restoreSetOptions(saved: Options): void {
    for (const name of SET_OPTIONS) this.setOption(name, saved[name]);
  }

  /** `$-` */
  get flags(): Bytes {
    const letters = [...OPTION_LETTERS].filter(([, name]) => this.options[name]).map(([letter]) => letter);
    const flags = letters.join("") + this.invocation;
    return this.isInteractive ? flags.replace(/^[a-h]*/, "$&i") : flags;
  }

  get ifs(): Bytes {
    this.knownIfs ??= this.variables.text("IFS") ?? " \t\n";
    return this.knownIfs;
  }

  get locale(): Bytes | undefined {
    const { variables } = this;
    return variables.text("LC_ALL") || variables.text("LC_CTYPE") || variables.text("LANG");
  }

  /** Whether characters are UTF-8, or single bytes. */
  get utf8(): boolean {
    this.knownUtf8 ??= this.locale ? /utf-?8/i.test(this.locale) : this.defaultsToUtf8;
    return this.knownUtf8;
  }
}

export interface HashedProgram {
  /** Undefined for a program that has run, until someone asks where it lies. */
  readonly path: Bytes | undefined;
  readonly hits: number;
  /** Of the path. */
  readonly length: number;
}
