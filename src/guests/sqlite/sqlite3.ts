import { runSqlite } from "#runtime/sqlite";
import { flag } from "../../commands/shared/options.ts";
import { helpText } from "../../commands/shared/utility.ts";
import type { Command } from "../../kernel/system.ts";

/** The guest reads its own command line, so this is only for `--help`. */
const HELP = {
  usage: "[OPTION]... [DATABASE [SQL | .COMMAND]...]",
  summary: "Run SQL on an SQLite database, from the operands or from stdin. `.help` lists the dot commands.",
  options: {
    mode: flag("-csv, -json, -line, -list, -tabs", "choose the output's form"),
    table: flag("-box, -column, -markdown, -table", "print aligned columns"),
    header: flag("-header, -noheader", "print the names of the columns, or do not"),
    separator: flag("-separator TEXT, -newline TEXT", "set what lies between columns, and between rows"),
    nullValue: flag("-nullvalue TEXT", "print TEXT for NULL"),
    command: flag("-cmd COMMAND, -init FILE", "run these first"),
    bail: flag("-bail", "stop at the first error"),
    readOnly: flag("-readonly", "change nothing"),
    version: flag("-version", "print the version"),
  },
  notes: "Differences:\n- It is SQLite 3.55, with FTS5 but no FTS3 or FTS4. No extension can be loaded.",
};

export const sqlite3: Command = async (process) => {
  if (!/^--?help$/.test(process.argv[1] ?? "")) return runSqlite(process);
  await process.stdout.write(helpText(process.name, HELP));
  return 0;
};
