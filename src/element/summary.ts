// A reading of bash that is good enough for a heading. The real parser is too heavy to send to a browser.

const WITH_SUBCOMMANDS: ReadonlySet<string> = new Set(
  `git gh npm npx pnpm yarn bun deno cargo rustup go pip pip3 uv poetry conda docker podman kubectl helm terraform
   make just mvn gradle dotnet swift bundle gem rails composer apt apt-get brew systemctl aws gcloud az nacre`.split(
    /\s+/,
  ),
);
/** Options of those tools whose value could pass for a subcommand. */
const TAKES_VALUE = /^(-[CcfFnw]|--(prefix|cwd|dir|filter|workspace|namespace|context|git-dir|work-tree))$/;
/** Words that stand before a command, or that close a compound one. */
const PASSED_OVER = /^(if|then|elif|else|fi|do|done|while|until|esac|time|nohup|exec|[!{}]|\w+\+?=.*)$/s;
const MOST_COMMANDS = 8;
const MOST_READ = 20_000;

const TOKEN = new RegExp(
  [
    /(?<comment>#[^\n]*|\\\n)/,
    /(?<heredoc><<-?(?!<)[ \t]*)/,
    /(?<redirect>\d*(?:&>>?|[<>]&|>\||<<<|>>|[<>](?!\())[ \t]*)/,
    /(?<operator>\|\||&&|\|&?|;;&?|[;&\n])/,
    /(?<space>[ \t\r]+)/,
  ]
    .map((part) => part.source)
    .join("|"),
  "y",
);

/** Names each command of a script, with the subcommand for tools that have one: `npm install | grep`. */
export function summarise(script: string): string {
  const parts: string[] = [];
  let joiner = "";
  for (const { words, operator } of commandsOf(script.slice(0, MOST_READ))) {
    const name = nameOf(words);
    if (name !== "") {
      if (parts.length === MOST_COMMANDS) return `${parts.join("")} …`;
      parts.push(parts.length > 0 ? joiner + name : name);
    }
    if (name !== "" || operator !== "\n") joiner = /^[;\n]/.test(operator) ? "; " : ` ${operator} `;
  }
  return parts.join("");
}

function nameOf(words: readonly string[]): string {
  const start = words.findIndex((word) => !PASSED_OVER.test(word));
  if (start < 0) return "";
  const [path, ...args] = words.slice(start).map(unquote);
  const name = path.startsWith("((") ? "((…))" : path.slice(path.lastIndexOf("/") + 1);
  if (!WITH_SUBCOMMANDS.has(name)) return name;
  const subcommand = args.find((arg, index) => !arg.startsWith("-") && !TAKES_VALUE.test(args[index - 1] ?? ""));
  return subcommand && /^[\w:.@/-]+$/.test(subcommand) ? `${name} ${subcommand}` : name;
}

function* commandsOf(script: string): Generator<{ words: string[]; operator: string }> {
  let words: string[] = [];
  let delimiters: string[] = [];
  let expected: "heredoc" | "target" | undefined;
  for (let at = 0; at < script.length; ) {
    TOKEN.lastIndex = at;
    const token = TOKEN.exec(script);
    const end = token ? TOKEN.lastIndex : endOfWord(script, at);
    const text = script.slice(at, end);
    at = end;
    if (!token) {
      if (expected === "heredoc") delimiters.push(unquote(text));
      else if (!expected && text !== "(" && text !== ")") words.push(text);
      expected = undefined;
    } else if (token.groups?.heredoc || token.groups?.redirect) {
      expected = token.groups.heredoc ? "heredoc" : "target";
    } else if (token.groups?.operator) {
      yield { words, operator: text };
      words = [];
      if (text !== "\n") continue;
      for (const delimiter of delimiters) at = endOfHeredoc(script, at, delimiter);
      delimiters = [];
    }
  }
  yield { words, operator: "" };
}

/** Quotes and substitutions belong to the word, whatever they hold. */
function endOfWord(script: string, start: number): number {
  if (/^(\)|\((?!\())/.test(script.slice(start, start + 2))) return start + 1;
  const closers: string[] = [];
  let at = start;
  for (; at < script.length; at++) {
    const char = script[at];
    const closer = closers.at(-1);
    if (char === closer) closers.pop();
    else if (closer === "'") continue;
    else if (char === "\\") at++;
    else if (char === "(" && (closer !== '"' || script[at - 1] === "$")) closers.push(")");
    else if (char === "{" && script[at - 1] === "$") closers.push("}");
    else if (char === '"' || char === "`" || (char === "'" && closer !== '"')) closers.push(char);
    else if (closer === ")" && script.startsWith("<<", at)) at = skipNestedHeredoc(script, at);
    else if (!closer && at > start && /[\s|&;<>)]/.test(char)) break;
  }
  return at;
}

/** The body of a commit message is full of stray quotes. */
function skipNestedHeredoc(script: string, at: number): number {
  const opening = /^<<-?[ \t]*(['"]?)(\w+)\1[^\n]*\n/.exec(script.slice(at));
  return opening ? endOfHeredoc(script, at + opening[0].length, opening[2]) - 1 : at;
}

function endOfHeredoc(script: string, start: number, delimiter: string): number {
  let at = start;
  for (const line of script.slice(start).split("\n")) {
    at += line.length + 1;
    if (line.trim() === delimiter) break;
  }
  return at;
}

function unquote(word: string): string {
  return word.replace(/["'\\]/g, "");
}
