import type { Bytes } from "../../base/bytes.ts";
import { isAbsolute, joinPath } from "../../base/path.ts";
import { randomText } from "../../base/random.ts";
import { hasCode } from "../../kernel/errno.ts";
import { CREATE_NEW } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { explain } from "../shared/failures.ts";
import { flag, type OptionValues, quoteValue, UsageError, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";

const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
const ATTEMPTS = 1000;

const OPTIONS = {
  directory: flag("-d, --directory", "create a directory"),
  dryRun: flag("-u, --dry-run", "only print a name"),
  quiet: flag("-q, --quiet", "say nothing if creating it fails"),
  suffix: value("--suffix=SUFFIX", "add this to the template"),
  parent: value("-p DIR, --tmpdir[=DIR]", "create it in DIR; by default $TMPDIR or /tmp"),
  temporary: flag("-t", "create it in $TMPDIR, the DIR of -p, or /tmp"),
};
type Options = OptionValues<typeof OPTIONS>;

export const mktemp = utility({
  usage: "[OPTION]... [TEMPLATE]",
  summary: "Create a temporary file or directory, and print its name. TEMPLATE holds at least three Xs.",
  options: OPTIONS,
  async run(process, { options, operands }) {
    if (operands.length > 1) throw new UsageError("too many templates");
    const [given = "tmp.XXXXXXXXXX"] = operands;
    if (options.suffix !== undefined && !given.endsWith("X")) {
      throw new Failure(`with --suffix, template ${quoteValue(given)} must end in X`);
    }
    const suffix = options.suffix ?? (given.includes("X") ? given.slice(given.lastIndexOf("X") + 1) : "");
    const template = given + (options.suffix ?? "");
    if (suffix.includes("/")) throw new Failure(`invalid suffix ${quoteValue(suffix)}, contains directory separator`);
    if (!template.endsWith(`XXX${suffix}`)) throw new Failure(`too few X's in template ${quoteValue(template)}`);
    const path = joinPath(parentFor(process, options, template, operands.length === 0), template);

    const what = `failed to create ${options.directory ? "directory" : "file"} via template ${quoteValue(path)}`;
    try {
      await process.stdout.write(`${await explain(create(process, path, suffix, options), what)}\n`);
      return 0;
    } catch (caught) {
      if (options.quiet && caught instanceof Failure) return 1;
      throw caught;
    }
  },
});

function parentFor(process: Process, options: Options, template: Bytes, isDefault: boolean): Bytes {
  const fromEnvironment = process.env.get("TMPDIR");
  const invalid = `invalid template, ${quoteValue(template)}`;
  if (options.temporary) {
    if (template.includes("/")) throw new Failure(`${invalid}, contains directory separator`);
    return fromEnvironment || options.parent || "/tmp";
  }
  if (options.parent === undefined && !isDefault) return "";
  if (isAbsolute(template)) throw new Failure(`${invalid}; with --tmpdir, it may not be absolute`);
  return options.parent || fromEnvironment || "/tmp";
}

async function create({ fs }: Process, template: Bytes, suffix: Bytes, options: Options): Promise<Bytes> {
  const end = template.length - suffix.length;
  let start = end;
  while (template[start - 1] === "X") start--;
  for (let attempt = 1; ; attempt++) {
    const random = template.slice(start, end).replace(/X/g, () => randomText(1, LETTERS));
    const path = template.slice(0, start) + random + suffix;
    try {
      if (!options.dryRun) {
        await (options.directory ? fs.mkdir(path, 0o700) : fs.writeFile(path, "", { ...CREATE_NEW, mode: 0o600 }));
      }
      return path;
    } catch (error) {
      if (!hasCode(error, "EEXIST") || attempt === ATTEMPTS) throw error;
    }
  }
}
