// What a model is told of each tool.
import { amount, boolean, described, type Shape, string } from "../base/shape.ts";
import type { Session } from "../session/session.ts";
import type { ToolSetting } from "./context.ts";
import { describeBash } from "./description.ts";

export interface ToolDefinition {
  readonly role: "bash" | "output" | "kill" | "input";
  readonly description: string;
  readonly fields: Readonly<Record<string, Shape>>;
  readonly required: readonly string[];
}

/** Bounds a wait where moving to the background is turned off. */
export const LONGEST_WAIT_MS = 600_000;

/** The shell tool first, then those that read jobs, stop them and type into them. */
export const DEFINITIONS = [bashTool, outputTool, killTool, inputTool];

const FIELDS = {
  command: described("The bash script to run", string),
  description: described("What it does, in 5 to 10 words, for the person watching", string),
  working_dir: described("The directory to run in, for this call", string),
  run_in_background: described("Return at once with a job ID: for servers and watchers", boolean),
  timeout: described("Milliseconds after which the command is stopped", amount),
  auto_background_after: described("Seconds after which a command that is still running becomes a job", amount),
  tty: described(
    "Run as a job on a terminal, for a program that you will type into. Answers once it goes quiet",
    boolean,
  ),
};

const OUTSIDE = described("Run outside the jail, if the user approves. Only for what the jail has stopped", boolean);

function bashTool(context: ToolSetting): ToolDefinition {
  const { outsideShells, settings } = context.session.parts;
  return {
    role: "bash",
    description: describeBash(context),
    fields: outsideShells || settings.autoNotice ? { ...FIELDS, outside: OUTSIDE } : FIELDS,
    required: ["command"],
  };
}

function outputTool(context: ToolSetting): ToolDefinition {
  return {
    role: "output",
    description:
      "Gives a background job's status and its output since the last read. Without an ID, lists the jobs. " +
      "Use wait or wait_for in place of sleeping and polling.",
    fields: {
      [context.names.outputId]: described("The job's ID", string),
      wait: described("Wait until the job ends", boolean),
      wait_for: described("Wait until a line matches this regular expression", string),
      timeout: described(`Milliseconds to wait, at most ${longestWait(context.session)}`, amount),
      filter: described("Show only lines that match this regular expression; the rest stay for the next read", string),
      from_start: described("Read all the output again", boolean),
    },
    required: [],
  };
}

function killTool(context: ToolSetting): ToolDefinition {
  return {
    role: "kill",
    description:
      "Stops a background job with all its processes (TERM, then KILL after 2 s). Answers once they are gone.",
    fields: { [context.names.id]: described("The job's ID", string) },
    required: [context.names.id],
  };
}

function inputTool(context: ToolSetting): ToolDefinition {
  return {
    role: "input",
    description:
      "Types into a job that was started with tty, and gives what is new on its terminal once it goes quiet. " +
      "End a line with \\n to press Enter. Ctrl-C is \\u0003, Ctrl-D \\u0004, Escape \\u001b, " +
      "and the up, down, right and left arrows are \\u001b[A, \\u001b[B, \\u001b[C and \\u001b[D.",
    fields: {
      [context.names.id]: described("The job's ID", string),
      input: described("The text or keys to send, exactly", string),
      wait_for: described("Wait until a new line matches this regular expression", string),
      timeout: described(`Milliseconds to wait, at most ${longestWait(context.session)}`, amount),
    },
    required: [context.names.id, "input"],
  };
}

export function longestWait(session: Session): number {
  return Math.min(session.parts.settings.autoBackgroundSecs * 1000, LONGEST_WAIT_MS);
}
