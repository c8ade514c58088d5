import type { Bytes } from "../../base/bytes.ts";
import { basename, dirname, isAbsolute, joinPath } from "../../base/path.ts";
import { complete } from "../../base/steps.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { Failure } from "../../kernel/unwind.ts";
import { usesBytes } from "../../pattern/regex.ts";
import { keepAs } from "../shared/backup.ts";
import { explain } from "../shared/failures.ts";
import { openOperand } from "../shared/inputs.ts";
import { type Arguments, flag, list, UsageError, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";
import { compileScript } from "./compile.ts";
import { Editor, type Script, type Settings } from "./editor.ts";
import { PANIC, parseScript } from "./parse.ts";
import type { ScriptPiece, Statement } from "./script.ts";
import { InputFiles, LineWriter } from "./streams.ts";

const OPTIONS = {
  quiet: flag("-n, --quiet, --silent", "print only what the script prints"),
  expression: list("-e, --expression=SCRIPT", "add SCRIPT to the commands"),
  file: list("-f, --file=FILE", "add the commands in FILE"),
  extended: flag("-E, -r, --regexp-extended", "use extended regular expressions"),
  inPlace: value("-i[SUFFIX], --in-place[=SUFFIX]", "change the files themselves; with SUFFIX, keep backups"),
  followSymlinks: flag("--follow-symlinks", "with -i, change what a link leads to"),
  lineLength: value("-l, --line-length=N", "fold the output of the l command at N"),
  separate: flag("-s, --separate", "treat each file as a stream of its own"),
  nullData: flag("-z, --null-data, --zero-terminated", "lines end in NUL"),
  unbuffered: flag("-u, --unbuffered", "write at once, and read no more than is needed"),
  binary: flag("-b, --binary", "accepted: carriage returns are always kept"),
  posix: flag("--posix", "N on the last line prints nothing"),
  sandbox: flag("--sandbox", "refuse the e, r and w commands"),
};

type SedArguments = Arguments<typeof OPTIONS>;

const UNREADABLE = 2;
const DEFAULT_LINE_LENGTH = 70;

export const sed = utility({
  usage: "[OPTION]... {SCRIPT | -e SCRIPT | -f FILE} [FILE]...",
  summary: "Edit a stream of lines with a script.",
  follows: "GNU sed 4.9",
  errorStatus: 4,
  options: OPTIONS,
  notes: "Differences:\n- There is no --debug.\n- With --posix, GNU's extensions stay on.",
  async run(process, args) {
    const { options, operands } = args;
    const pieces = await readScript(process, args);
    const settings: Settings = {
      extended: options.extended,
      separator: options.nullData ? "\0" : "\n",
      sandbox: options.sandbox,
      bytes: usesBytes(process.env),
      quiet: options.quiet || /^#n(\n|$)/.test(pieces[0].text),
      posix: options.posix || process.env.has("POSIXLY_CORRECT"),
      lineLength: options.lineLength === undefined ? DEFAULT_LINE_LENGTH : Number.parseInt(options.lineLength, 10) || 0,
    };
    const files = args.last("expression", "file") ? operands : operands.slice(1);
    return new Sed(process, options, settings, await complete(process, parseScript(pieces, settings))).edit(files);
  },
});

async function readScript(process: Process, { given, operands }: SedArguments): Promise<ScriptPiece[]> {
  const pieces: ScriptPiece[] = [];
  for (const { key, value: text } of given) {
    if (key === "expression") pieces.push({ text });
    if (key !== "file") continue;
    const input = await explain(openOperand(process, text), `couldn't open file ${text}`, PANIC);
    pieces.push({ text: (await input.readAll()).replace(/\n$/, ""), file: text });
  }
  if (pieces.length === 0 && operands.length === 0) throw new UsageError("no script given");
  return pieces.length > 0 ? pieces : [{ text: operands[0] }];
}

class Sed {
  readonly #process: Process;
  readonly #options: SedArguments["options"];
  readonly #statements: readonly Statement[];
  readonly #editor: Editor;
  readonly #script: Script;
  #status = 0;

  constructor(
    process: Process,
    options: SedArguments["options"],
    settings: Settings,
    statements: readonly Statement[],
  ) {
    this.#process = process;
    this.#options = options;
    this.#statements = statements;
    const stdout = new LineWriter(process.stdout, settings.separator, options.unbuffered);
    this.#editor = new Editor(
      process,
      settings,
      new InputFiles(process, [], async () => undefined, settings.separator),
      stdout,
    );
    this.#script = compileScript(this.#editor, statements);
  }

  async edit(files: readonly Bytes[]): Promise<number> {
    const { inPlace, separate } = this.#options;
    await this.#openOutputs();
    if (inPlace !== undefined && files.length === 0) throw new Failure("no input files", PANIC);
    const names = files.length > 0 ? files : ["-"];
    for (const stream of separate || inPlace !== undefined ? names.map((name) => [name]) : [names]) {
      if (inPlace === undefined) await this.#run(stream, (name) => this.#open(name));
      else await this.#editInPlace(stream[0], inPlace);
      if (this.#editor.exitCode !== undefined) break;
    }
    return this.#status || (this.#editor.exitCode ?? 0) & 0xff;
  }

  /** Every file of a `w` is made at the start, whether or not anything is written to it. */
  async #openOutputs(): Promise<void> {
    const process = this.#process;
    const { files, settings } = this.#editor;
    for (const { name, text, substitution } of this.#statements) {
      const path = "wW".includes(name) ? text : substitution?.file;
      if (path === undefined || files.has(path)) continue;
      let output = process.stdout;
      if (path === "/dev/stderr") output = process.outputTo(process.fds.get(2));
      else if (path !== "/dev/stdout")
        output = await explain(process.openOutput(path), `couldn't open file ${path}`, PANIC);
      files.set(path, new LineWriter(output, settings.separator, output !== process.stdout));
    }
  }

  async #open(name: Bytes): Promise<Input | undefined> {
    try {
      return await (this.#options.inPlace === undefined
        ? openOperand(this.#process, name)
        : this.#process.openInput(name));
    } catch (caught) {
      await this.#process.warn(`can't read ${name}: ${systemError(caught).message}`);
      this.#status = UNREADABLE;
      return undefined;
    }
  }

  async #run(names: readonly Bytes[], open: (name: Bytes) => Promise<Input | undefined>): Promise<void> {
    const editor = this.#editor;
    editor.input = new InputFiles(this.#process, names, open, editor.settings.separator);
    await editor.run(this.#script);
    editor.input.giveBack(this.#options.unbuffered);
  }

  async #editInPlace(name: Bytes, suffix: Bytes): Promise<void> {
    const process = this.#process;
    const { fs } = process;
    const input = await this.#open(name);
    if (!input) return;
    const { kind, mode } = await input.file.stat();
    if (kind !== "file") throw new Failure(`couldn't edit ${name}: not a regular file`, PANIC);
    const path = this.#options.followSymlinks ? await fs.realpath(name) : name;
    const replacing = fs.replace(path, mode, async (file) => {
      const output = process.outputTo(file);
      this.#editor.output = new LineWriter(output, this.#editor.settings.separator);
      await this.#run([name], async () => input);
      await output.close();
      input.close();
      const backup = backupPath(path, suffix);
      if (backup !== path) await explain(keepAs(process, path, backup), `cannot rename ${path}`, PANIC);
    });
    await explain(replacing, `couldn't edit ${name}`, PANIC);
  }
}

/** A `*` in the suffix stands for the file's name. */
function backupPath(path: Bytes, suffix: Bytes): Bytes {
  if (!suffix.includes("*")) return path + suffix;
  const name = suffix.split("*").join(basename(path));
  return isAbsolute(name) || !path.includes("/") ? name : joinPath(dirname(path), name);
}
