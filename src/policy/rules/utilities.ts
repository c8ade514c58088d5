import { basename, joinPath } from "../../base/path.ts";
import { type CommandRule, type Describe, type Effects, unexplained, uses } from "../effects.ts";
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

function editor(spec: OptionSpec): Describe {
  return reader(spec, ({ operands }) => ({ paths: uses(operands, "write") }));
}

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
      paths: [...uses(sources, access, args.follows), ...uses([target], "write"), ...uses(made, "write", true)],
    };
  });
}

const SEARCH_PATTERNS = "-e --regexp -f --file";

/** The first operand is the pattern, unless an option gave one. */
function searched(args: Arguments, patternless = ""): Operand[] {
  return args.has(`${SEARCH_PATTERNS} ${patternless}`) ? args.operands : args.operands.slice(1);
}

const grep = reader(
  {
    text: `-e --regexp -m --max-count -A -B -C --after-context --before-context --context -d --directories -D --devices
      --include --exclude --exclude-dir --label --binary-files --group-separator -X`,
    reads: "-f --file --exclude-from",
    follows: "-R --dereference-recursive",
    flags: "--binary --files-with-matches --files-without-match",
  },
  (args) => {
    const roots = orHere(searched(args));
    const lists = args.has("-l -L --files-with-matches --files-without-match") && !args.has("--label");
    const names = args.has("--include") ? textsOf(args.values("--include")) : undefined;
    return {
      paths: uses(roots, "read", args.follows),
      lists: lists ? { roots, names, links: false, hidden: true } : undefined,
    };
  },
);

const ripgrep = reader(
  {
    text: `-e --regexp -m --max-count -A -B -C --after-context --before-context --context -g --glob --iglob -t --type -T
      --type-not --type-add --type-clear -r --replace -E --encoding -j --threads -M --max-columns -d --max-depth
      --maxdepth --max-filesize --sort --sortr --color --colors --engine --context-separator --path-separator
      --field-context-separator --field-match-separator --dfa-size-limit --regex-size-limit --pre-glob --generate
      --hyperlink-format`,
    reads: "-f --file --ignore-file",
    unsafe: "--pre --hostname-bin -z --search-zip",
    follows: "-L --follow",
    flags: "--files --ignore",
  },
  (args) => {
    const roots = orHere(searched(args, "--files"));
    const lists =
      args.has("--files -l --files-with-matches --files-without-match") &&
      !args.has("--path-separator --json -c --count --passthru -o -r --replace");
    const hidden = args.has("-u --unrestricted --hidden -.");
    return { paths: uses(roots, "read", args.follows), lists: lists ? { roots, links: false, hidden } : undefined };
  },
);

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
  return { beyond: args.has("-t --list") && harmless && local ? undefined : "does more than list an archive" };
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
    examples: { reads: ["echo /etc/passwd", "tr / _", "basename ../x", "which node"] },
  },
  {
    names:
      "cat rev tsort cksum sum md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum shasum readlink zcat bzcat",
    describe: reader({}),
    examples: { reads: ["cat -n README.md"], asks: ["cat /etc/passwd", "cat -- ../x"] },
  },
  {
    names: "head tail fold fmt expand unexpand strings od hd basenc cmp df",
    describe: reader({}),
    examples: { reads: ["head -n 3 README.md", "tail -5 README.md"], asks: ["tail -n 1 /etc/passwd"] },
  },
  {
    names: "ls",
    describe: reader(
      { text: "-I --ignore --hide -w --width -T --time-style", follows: "-L --dereference", flags: "--time" },
      (args) => {
        const roots = orHere(args.operands);
        const lists = args.hasOnly("-1 -d -t -r -S -A -v")
          ? { roots, links: true, hidden: args.has("-A"), shallow: true }
          : undefined;
        return { paths: uses(roots, "read", args.follows && args.has("-R --recursive")), lists };
      },
    ),
    examples: { reads: ["ls -la src"], asks: ["ls /", "ls ~"] },
  },
  {
    names: "wc du",
    describe: reader({ text: "--exclude", reads: "-X --exclude-from", unsafe: "--files0-from" }),
    examples: { reads: ["wc -l README.md", "du -sh ."], asks: ["wc --files0-from=list"] },
  },
  {
    names: "cut paste nl tac column join comm",
    describe: delimited,
    examples: { reads: ["cut -d / -f 2 README.md", "paste -sd/ -", "join -t / a b"], asks: ["nl -d -s /etc/passwd"] },
  },
  {
    names: "ps",
    describe: (args) =>
      args.some(
        ({ text }) =>
          /^(?:[a-z]*e[a-z]*|-\w*E\w*)$|environ/.test(text) && !/^(?:user|time|etime|state|size)$/.test(text),
      )
        ? { beyond: "shows the environment of other processes" }
        : {},
    examples: { reads: ["ps aux", "ps -ef"], asks: ["ps axeww"] },
  },
  {
    names: "base64 base32",
    describe: reader({ text: "-w --wrap", writes: "-o --output" }),
    examples: { reads: ["base64 -w0 README.md"], edits: ["base64 -o out"] },
  },
  {
    names: "stat realpath hexdump",
    describe: reader({ reads: "--relative-to --relative-base" }),
    examples: { reads: ["stat -c '%n %s' README.md"], asks: ["realpath --relative-to=/etc src"] },
  },
  {
    names: "file",
    describe: reader({
      text: "-e -F -P --exclude --separator --parameter",
      unsafe: "-C --compile -f --files-from -m --magic-file -z -Z --uncompress",
    }),
    examples: { reads: ["file -b README.md"], asks: ["file -C -m magic"] },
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
      (args) => ({ paths: uses(args.operands, "read", !args.has("--no-dereference")) }),
    ),
    examples: { reads: ["diff -u --label /a README.md src/a.ts"], asks: ["diff --from-file=/etc/passwd README.md"] },
  },
  {
    names: "sort",
    describe: reader({
      text: "-k --key -t --field-separator -S --buffer-size --parallel --batch-size --sort",
      reads: "--random-source",
      writes: "-o --output -T --temporary-directory",
      unsafe: "--compress-program --files0-from -y",
    }),
    examples: {
      reads: ["sort -t/ -k2 README.md"],
      edits: ["sort -ro out README.md"],
      asks: ["sort --out=x", "sort --compress-program=sh"],
    },
  },
  {
    names: "uniq",
    describe: filter({ text: "-f -s -w --skip-fields --skip-chars --check-chars" }),
    examples: { reads: ["uniq -c -f 1 README.md"], edits: ["uniq README.md out"] },
  },
  {
    names: "xxd",
    describe: filter({ text: "-c -g -l -o -s -n", ordered: true }),
    examples: { reads: ["xxd -l 16 README.md"], edits: ["xxd -r README.md out"] },
  },
  {
    names: "iconv",
    describe: reader({ text: "-f -t --from-code --to-code", writes: "-o --output" }),
    examples: { reads: ["iconv -f latin1 -t utf-8 README.md"], edits: ["iconv -o out README.md"] },
  },
  {
    names: "tree",
    describe: tree,
    examples: { reads: ["tree -L 2 -I node_modules"], asks: ["tree -o out", "tree -Lo 1 out", "tree -I -- -o out"] },
  },
  {
    names: "grep egrep fgrep",
    describe: grep,
    examples: {
      reads: ["grep -rn /api/users src", "grep -e ../x README.md"],
      asks: ["grep -f /etc/passwd src", "grep -e x /etc/passwd"],
    },
  },
  {
    names: "rg",
    describe: ripgrep,
    examples: { reads: ["rg -g '*.ts' /api", "rg --files"], asks: ["rg --pre sh x", "rg --files /etc"] },
  },
  {
    names: "jq",
    describe: jq,
    examples: {
      reads: ["jq --arg p /etc '..' README.md"],
      asks: ["jq -n --rawfile a /etc/passwd '$a'", "jq . ../x.json"],
    },
  },
  {
    names: "date",
    describe: noFiles(
      { text: "-d --date", attached: "-I", reads: "-r --reference -f --file", unsafe: "-s --set" },
      ({ operands }) => (operands.every(({ text }) => text.startsWith("+")) ? undefined : "sets the clock"),
    ),
    examples: { reads: ["date -d yesterday +%D", "date -Iseconds"], asks: ["date -s noon", "date 01010000"] },
  },
  { names: "numfmt", describe: noFiles({}), examples: { reads: ["numfmt --to=iec 1024"] } },
  { names: "bc", describe: reader({}), examples: { reads: ["bc -l"] } },
  { names: "hostname", describe: onlyAs(/^(?:-[sfiI])?$/), examples: { reads: ["hostname"], asks: ["hostname new"] } },
  {
    names: "node npm",
    describe: onlyAs(/^(?:--version|-v)$/),
    examples: { reads: ["npm -v"] },
  },
  {
    names: "python python3 ruby perl java gcc make",
    describe: onlyAs(/^--version$/),
    examples: { reads: ["python3 --version"], asks: ["python3 a.py"] },
  },
  {
    names: "gzip gunzip",
    describe: reader({ text: "-S --suffix" }, (args) => ({
      beyond: args.operands.length === 0 || args.has("-c --stdout -t --test -l --list") ? undefined : "replaces files",
    })),
    examples: { reads: ["gzip -dc a.gz"], asks: ["gzip README.md"] },
  },
  {
    names: "tar",
    describe: tar,
    examples: { reads: ["tar tzf a.tgz"], asks: ["tar xf a.tar", "tar -tf a.tar -I sh", "tar tf host:a"] },
  },
  {
    names: "tee",
    describe: editor({}),
    examples: { reads: ["tee /dev/stderr"], edits: ["tee -a out"], asks: ["tee ../out"] },
  },
  {
    names: "mkdir",
    describe: editor({ text: "-m --mode" }),
    examples: { edits: ["mkdir -p a/b"], asks: ["mkdir /new"] },
  },
  {
    names: "touch",
    describe: editor({ text: "-d --date -t", reads: "-r --reference" }),
    examples: { edits: ["touch new"], asks: ["touch .git/hooks/pre-commit"] },
  },
  {
    names: "cp",
    describe: transfer("read", {
      unsafe: "-s --symbolic-link -l --link -S --suffix",
      follows: "-L --dereference",
      flags: "--parents",
    }),
    examples: {
      edits: ["cp -r src copy"],
      asks: ["cp /etc/passwd .", "cp -t .. README.md", "cp -r .git src", "cp -s a b"],
    },
  },
  {
    names: "mv",
    describe: transfer("write", { unsafe: "-S --suffix" }),
    examples: { edits: ["mv README.md src"], asks: ["mv README.md ..", "mv .git old"] },
  },
];
