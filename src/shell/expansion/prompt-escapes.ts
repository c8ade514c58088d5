import type { Bytes } from "../../base/bytes.ts";
import { basename } from "../../base/path.ts";
import { instantFromMs, strftime } from "../../format/strftime.ts";
import { zoneFor } from "../../format/zone.ts";
import type { ShellState } from "../state/state.ts";
import { abbreviateHome } from "./tilde.ts";

const CLOCKS: Readonly<Record<string, Bytes>> = { d: "%a %b %d", t: "%T", T: "%I:%M:%S", "@": "%I:%M %p", A: "%R" };
// biome-ignore format: a table
const CONSTANTS: Readonly<Record<string, Bytes>> = {
  a: "\x07", e: "\x1b", n: "\n", r: "\r", "[": "", "]": "", "\\": "\\", l: "tty", v: "5.2", V: "5.2.15", "!": "1", "#": "0",
};

/** Replaces `\u`, `\w` and the rest. What they give is safe from the expansion that follows. */
export function decodePrompt(state: ShellState, prompt: Bytes): Bytes {
  return prompt.replace(/\\(?:([0-7]{3})|D\{([^}]*)\}?|(.))/gs, (whole, octal?: Bytes, format?: Bytes, letter = "") => {
    if (octal) return String.fromCharCode(Number.parseInt(octal, 8) & 0xff).replace("\0", "");
    const clock = format === undefined ? CLOCKS[letter] : format || "%X";
    const text = clock ? now(state, clock) : fact(state, letter);
    if (text === undefined) return CONSTANTS[letter] ?? whole;
    return state.options.promptvars ? text.replace(/[$`\\]/g, "\\$&") : text;
  });
}

function now(state: ShellState, format: Bytes): Bytes {
  return strftime(format, instantFromMs(Date.now()), zoneFor(state.variables.text("TZ")), "libc");
}

function fact(state: ShellState, letter: Bytes): Bytes | undefined {
  const { user, hostname, uid } = state.system.identity;
  const directory = state.variables.text("PWD") ?? state.cwd;
  const facts: Record<string, Bytes> = {
    u: user,
    h: hostname.split(".")[0],
    H: hostname,
    s: basename(state.name),
    j: String(state.jobs.filter((job) => job.number > 0).length),
    w: trimDirectory(state, abbreviateHome(state, directory)),
    W: basename(abbreviateHome(state, directory)),
    $: uid === 0 ? "#" : "$",
  };
  return facts[letter];
}

/** Keeps as many names at the end as PROMPT_DIRTRIM says, if that makes the path shorter. */
function trimDirectory(state: ShellState, path: Bytes): Bytes {
  const kept = Number(state.variables.text("PROMPT_DIRTRIM"));
  const start = path.startsWith("~/") ? "~/" : "";
  const names = path.slice(start.length).split("/");
  if (!(kept > 0) || names.length <= kept) return path;
  const trimmed = `${start}.../${names.slice(-kept).join("/")}`;
  return trimmed.length < path.length ? trimmed : path;
}
