import { basename, joinPath } from "../../base/path.ts";
import { type CommandRule, type Describe, type Effects, UNEXPLAINED, unexplained, uses } from "../effects.ts";
import { known, type Operand, textsOf } from "../operand.ts";
import { type Arguments, type OptionSpec, optionReader } from "../options.ts";

// The ordinary utilities: which of their words are files, and which flags make a reader something more.

export const HERE = known(".");

/** A utility whose operands are all files that it reads, unless `more` says otherwise. */
export function reader(spec: OptionSpec, more?: (args: Arguments) => Effects): Describe {
  const read = optionReader(spec);
  return (words) => {
    const args = read(words);
    const own = more?.(args);
    const { beyond, paths } = args.effects(own?.paths ?? uses(args.operands, "read", args.follows));
    return { ...own, beyond: beyond ?? own?.beyond, paths };
  };
}

export function orHere(operands: Operand[]): Operand[] {
  return operands.length > 0 ? operands : [HERE];
}

function editor(spec: OptionSpec, adds: (args: Arguments) => boolean = () => true): Describe {
  return reader(spec, (args) => ({ paths: uses(args.operands, "write").map((use) => ({ ...use, adds: adds(args) })) }));
}

/** It makes a file of a new name, which harms nothing in the temporary directory. */
const mktemp = reader({ text: "--suffix", writes: "-p", attached: "--tmpdir" }, (args) => {
  const inTemporary = args.operands.length === 0 || args.has("-t --tmpdir");
  const directories = args.values("--tmpdir").filter(({ text }) => text !== "");
  const templates = args.operands.filter(
    ({ text }) => !/^(?:\/tmp\/)[\w.-]+$/.test(text) && (!inTemporary || text.includes("/")),
  );
  return { paths: uses([...directories, ...templates], "write") };
});

/** The second operand is the output. */
function filter(spec: OptionSpec): Describe {
  return reader(spec, ({ operands }) => ({
    paths: [...uses(operands.slice(0, 1), "read"), ...uses(operands.slice(1), "write")],
  }));
}

/** Any word may be a file, except one such as `/`: no use as a file, and common as a delimiter. */
const delimited: Describe = (words) => ({
  paths: uses(
    words.filter(({ text }) => !/^[./]+$/.test(text)),
    "read",
  ),
});

function noFiles(spec: OptionSpec, beyond?: (args: Arguments) => string | undefined): Describe {
  return reader(spec, (args) => ({ paths: [], beyond: beyond?.(args) }));
}

/** cp and mv. Besides the target, they write each source's name inside it, which may be a link or a `.git`. */
function transfer(access: "read" | "write", spec: OptionSpec): Describe {
  return reader({ ...spec, writes: "-t --target-directory" }, (args) => {
    const given = args.values("-t --target-directory").at(-1);
    const sources = given ? args.operands : args.operands.slice(0, -1);
    const target = given ?? args.operands.at(-1) ?? HERE;
    const made = sources
      .filter(({ kind }) => kind === "known")
      .map(({ text }) => ({ ...target, text: joinPath(target.text, args.has("--parents") ? text : basename(text)) }));
    return {
      paths: [
        ...uses(sources, access, args.follows).map((use) => ({ ...use, moves: access === "write" })),
        {
          operand: target,
          access: "write",
          into: made.length === sources.length && !args.has("-T --no-target-directory"),
        },
        ...uses(made, "write", true),
      ],
    };
  });
}

const JQ_PAIRS = new Set(["--arg", "--argjson", "--rawfile", "--slurpfile", "--argfile"]);
const readJq = reader(
  {
    text: "--indent --arg --argjson",
    reads: "-L --rawfile --slurpfile --argfile",
    unsafe: "--run-tests",
    flags: "--args",
  },
  (args) => {
    const fromFile = args.has("-f --from-file");
    const files = args.operands.slice(fromFile ? 0 : 1);
    const imports = !fromFile && /\b(?:import|include)\s*"/.test(args.operands[0]?.text ?? "");
    return {
      paths: uses(files, args.has("--args --jsonargs") ? "mention" : "read"),
      beyond: imports ? "loads modules" : undefined,
    };
  },
);

/** Drops the name from each `--arg name value`, which leaves an option with one value. */
const jq: Describe = (words, input) => {
  const kept: Operand[] = [];
  for (let at = 0; at < words.length; at++) {
    kept.push(words[at]);
    if (!JQ_PAIRS.has(words[at].text)) continue;
    at += 2;
    if (words[at]) kept.push(words[at]);
  }
  return readJq(kept, input);
};

const readTar = reader({ reads: "-f --file" }, (args) => {
  const harmless = args.hasOnly("-t --list -f --file -v --verbose -z --gzip -j -J");
  const local = args.values("-f --file").every(({ text }) => !text.includes(":"));
  return { beyond: args.has("-t --list") && harmless && local ? undefined : UNEXPLAINED };
});

const tar: Describe = (words, input) => {
  const [first, ...rest] = words;
  const effects = readTar(/^[tvzjJ]*f?$/.test(first?.text ?? "-") ? [known(`-${first.text}`), ...rest] : words, input);
  return effects.beyond ? unexplained(words, effects.beyond) : effects;
};

const readTree = reader(
  {
    unsafe: "-o -R --fromfile --fromtabfile --hintro --houtro --gitfile --infofile",
    follows: "-l",
    flags: "--info",
  },
  (args) => ({
    paths: uses([HERE, ...args.operands], "read", args.follows),
  }),
);

/** Its values follow a whole bundle, so `-Lo 1 file` writes, and may be `--`. Every word is taken as it looks. */
const tree: Describe = (words, input) =>
  readTree(
    words.filter(({ text }) => text !== "--"),
    input,
  );

/** A program that only reads when all its words match. */
function onlyAs(pattern: RegExp): Describe {
  return (args) => (pattern.test(textsOf(args).join(" ")) ? {} : unexplained(args));
}

export const UTILITY_RULES: readonly CommandRule[] = [
  {
    names: `echo true false : pwd basename dirname seq expr tr sleep yes uname whoami id groups nproc arch tty uptime
      printenv locale getconf factor cal free pgrep which whereis`,
    describe: () => ({ inert: true }),
  },
  {
    names:
      "cat rev tsort cksum sum md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum shasum readlink zcat bzcat",
    describe: reader({}),
  },
  { names: "head tail fold fmt expand unexpand strings od hd basenc cmp df", describe: reader({}) },
  {
    names: "ls",
    describe: reader(
      { text: "-I --ignore --hide -w --width -T --time-style", follows: "-L --dereference", flags: "--time" },
      (args) => {
        const roots = orHere(args.operands);
        const lists = args.hasOnly("-1 -d -t -r -S -A -v")
          ? { roots, links: true, hidden: args.has("-A"), skipsHidden: !args.has("-A"), shallow: true }
          : undefined;
        return { paths: uses(roots, "read", args.follows && args.has("-R --recursive")), lists };
      },
    ),
  },
  { names: "wc du", describe: reader({ text: "--exclude", reads: "-X --exclude-from", unsafe: "--files0-from" }) },
  { names: "cut paste nl tac column join comm", describe: delimited },
  {
    names: "ps",
    describe: (args) =>
      args.some(
        ({ text }) =>
          /^(?:[a-z]*e[a-z]*|-\w*E\w*)$|environ/.test(text) && !/^(?:user|time|etime|state|size)$/.test(text),
      )
        ? { beyond: "shows the environment of other processes" }
        : {},
  },
  { names: "base64 base32", describe: reader({ text: "-w --wrap", writes: "-o --output" }) },
  { names: "stat realpath hexdump", describe: reader({ reads: "--relative-to --relative-base" }) },
  {
    names: "file",
    describe: reader({
      text: "-e -F -P --exclude --separator --parameter",
      unsafe: "-C --compile -f --files-from -m --magic-file -z -Z --uncompress",
    }),
  },
  {
    names: "diff",
    describe: reader(
      {
        text: `-I --ignore-matching-lines -x --exclude -L --label -F --show-function-line -U -C -W --width -S -D --ifdef
          --starting-file --line-format --old-line-format --new-line-format --unchanged-line-format --palette
          --old-group-format --new-group-format --changed-group-format --unchanged-group-format`,
        reads: "-X --exclude-from --from-file --to-file",
        unsafe: "-l --paginate",
      },
      (args) => ({
        paths: uses(args.operands, "read", !args.has("--no-dereference")),
        search: { except: textsOf(args.values("-x --exclude")) },
        showsNoContents: args.has("-q --brief"),
      }),
    ),
  },
  {
    names: "sort",
    describe: reader({
      text: "-k --key -t --field-separator -S --buffer-size --parallel --batch-size --sort",
      reads: "--random-source",
      writes: "-o --output -T --temporary-directory",
      unsafe: "--compress-program --files0-from -y",
    }),
  },
  { names: "uniq", describe: filter({ text: "-f -s -w --skip-fields --skip-chars --check-chars" }) },
  { names: "xxd", describe: filter({ text: "-c -g -l -o -s -n", ordered: true }) },
  { names: "iconv", describe: reader({ text: "-f -t --from-code --to-code", writes: "-o --output" }) },
  { names: "tree", describe: tree },
  { names: "jq", describe: jq },
  {
    names: "date",
    describe: noFiles(
      { text: "-d --date", attached: "-I", reads: "-r --reference -f --file", unsafe: "-s --set" },
      ({ operands }) => (operands.every(({ text }) => text.startsWith("+")) ? undefined : "sets the clock"),
    ),
  },
  { names: "numfmt", describe: noFiles({}) },
  { names: "mktemp", describe: mktemp },
  { names: "bc", describe: reader({}) },
  { names: "hostname", describe: onlyAs(/^(?:-[sfiI])?$/) },
  {
    names: "gzip gunzip",
    describe: reader({ text: "-S --suffix" }, (args) => ({
      beyond: args.operands.length === 0 || args.has("-c --stdout -t --test -l --list") ? undefined : "replaces files",
    })),
  },
  { names: "tar", describe: tar },
  { names: "tee", describe: editor({}, (args) => args.has("-a --append")) },
  { names: "mkdir", describe: editor({ text: "-m --mode" }) },
  { names: "touch", describe: editor({ text: "-d --date -t", reads: "-r --reference" }) },
  {
    names: "cp",
    describe: transfer("read", {
      unsafe: "-s --symbolic-link -l --link -S --suffix",
      follows: "-L --dereference",
      flags: "--parents",
    }),
  },
  { names: "mv", describe: transfer("write", { unsafe: "-S --suffix" }) },
];
