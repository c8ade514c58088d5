import { programOf, wordsOf } from "../../policy/operand.ts";

/** Interpreters, debuggers, database clients, editors and pagers: what is typed into them is no shell script. */
const OWN_LANGUAGE = wordsOf(`python pypy py ipython bpython pdb ipdb pytest node deno ts-node tsx irb pry ruby php lua
  luajit julia r ghci iex erl jshell scala clj bc dc gdb lldb dlv jdb rust-gdb rust-lldb sqlite duckdb psql mysql mariadb
  redis-cli mongosh vi vim nvim nano less more`);
/** These read no input. What a wrapper among them runs is listed as a command of its own. */
const READS_NOTHING = /^(?:(?:cd|export|echo|printf|env|exec|timeout|nice)(?: |$)|(?:source|\.) \S*\/activate$)/;
const RUNNER = /^(?:(?:uv|poetry|pipenv|pdm) run|bundle exec|npx) /;
/** How gdb, sqlite3, psql and vi hand the rest of a line to a shell. */
const SHELL_ESCAPE = /^[ \t]*(?:shell |\.shell |\.system |\\!|:!)(.*)/gm;
/** Alone on a line, this is Python's statement. The password manager of that name would only list its entries. */
const PYTHON_PASS = /^[ \t]*pass(?=\n)/gm;

/**
 * The part of a job's input that a shell may run, given the `commands` of the job's script. That is all of it, unless
 * each command that reads is known to have a language of its own.
 */
export function shellPart(input: string, commands: readonly string[]): string {
  const readers = commands.filter((command) => !READS_NOTHING.test(command));
  if (readers.length === 0 || !readers.every(hasOwnLanguage)) return input.replace(PYTHON_PASS, ":");
  return Array.from(input.matchAll(SHELL_ESCAPE), ([, script]) => script).join("\n");
}

function hasOwnLanguage(command: string): boolean {
  const program = programOf(command.replace(RUNNER, "").split(" ", 1)[0]);
  return program.endsWith(".py") || OWN_LANGUAGE.includes(program.replace(/[\d.]+$/, ""));
}
