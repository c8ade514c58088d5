import type { Bytes } from "../kernel/bytes.ts";
import { basename } from "../kernel/path.ts";
import { Halt } from "../kernel/unwind.ts";
import { type Command, type List, Parser, type Pipeline, parseError } from "../syntax/index.ts";
import { known, programOf } from "./operand.ts";
import { withoutGitGlobals } from "./rules/git.ts";
import { HAS_SUBCOMMANDS } from "./subcommands.ts";

const MOST_BYTES_READ = 16 * 1024;
const MAX_DEPTH = 50;

/** A script in few words, for a heading: its commands without their operands, as in `npm install | grep`. */
export function summarize(script: Bytes): Bytes {
  const parser = new Parser(script.slice(0, MOST_BYTES_READ), { maxDepth: MAX_DEPTH, extglob: () => true });
  const lists: List[] = [];
  try {
    // Without a `tick`, the parser never pauses.
    for (let list = parser.next(); Array.isArray(list); list = parser.next()) lists.push(list);
  } catch (caught) {
    if (!(caught instanceof Halt)) parseError(caught);
  }
  return summarizeList(lists.flat()) || (/[^ \t\n]{1,40}/.exec(script)?.[0] ?? "");
}

function summarizeList(list: List): Bytes {
  const statements = list.map(({ first, rest, separator }) => {
    const chain = rest.map(({ operator, pipeline }) => ` ${operator} ${summarizePipeline(pipeline)}`);
    return `${summarizePipeline(first)}${chain.join("")}${separator === "&" ? " &" : ";"}`;
  });
  return statements.join(" ").replace(/;$/, "");
}

function summarizePipeline({ commands }: Pipeline): Bytes {
  return commands.map(summarizeCommand).join(" | ");
}

function summarizeCommand(command: Command): Bytes {
  switch (command.type) {
    case "simple": {
      const [name, ...args] = command.words.map(({ text }) => known(text));
      if (!name) return command.assignments.map((assignment) => `${assignment.name}=`).join(" ") || ">";
      const program = programOf(name.text);
      const subcommand =
        (program === "git" ? withoutGitGlobals(args) : args).find(({ text }) => !/^[-+]/.test(text))?.text ?? "";
      const shown = /['"$`]/.test(name.text) ? name.text : basename(name.text);
      return HAS_SUBCOMMANDS.has(program) && /^[\w:.@-]+$/.test(subcommand) ? `${shown} ${subcommand}` : shown;
    }
    case "group":
      return summarizeList(command.body);
    case "subshell":
      return `(${summarizeList(command.body)})`;
    case "function":
      return `${command.name}()`;
    case "arithmetic-for":
      return "for";
    case "arithmetic":
      return "(( ))";
    case "conditional":
      return "[[ ]]";
    default:
      return command.type;
  }
}
