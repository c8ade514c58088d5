import type { Bytes } from "../../base/bytes.ts";
import { type CommandRule, type Effects, type PathUse, uses } from "../effects.ts";
import { isKnown, known, type Operand, textsOf } from "../operand.ts";
import { ProgramScanner } from "./scanner.ts";
import { reader } from "./utilities.ts";

const UNCLEAR = "has a script that could not be checked for side effects";
const RUNS = "runs a command from its script";

/** Walks a sed script for the commands that reach beyond its input: `e`, `r`, `R`, `w`, `W`, `s///e` and `s///w`. */
function inspect(script: Bytes): Effects {
  const scanner = new ProgramScanner(script);
  const paths: PathUse[] = [];
  const file = (access: "read" | "write"): void => {
    scanner.read(/[ \t]*/y);
    paths.push({ operand: known(scanner.read(/[^\n]*/y)), access });
  };
  for (scanner.read(/[\s;]*/y); !scanner.done; scanner.read(/[\s;]*/y)) {
    if (!skipAddress(scanner) || (scanner.read(/,[ \t]*/y) && !skipAddress(scanner))) return { beyond: UNCLEAR };
    scanner.read(/[ \t!]*/y);
    const command = scanner.next();
    if (command === "e") return { beyond: RUNS };
    if (command === "s" || command === "y") {
      const delimiter = scanner.next();
      if (!scanner.skipDelimited(delimiter, command === "s") || !scanner.skipDelimited(delimiter, false))
        return { beyond: UNCLEAR };
      if (scanner.read(/[gpiImMe\d \t]*/y).includes("e")) return { beyond: RUNS };
      if (scanner.read(/w/y)) file("write");
    } else if (/[rRwW]/.test(command)) file(/r/i.test(command) ? "read" : "write");
    else if (/[aic]/.test(command)) scanner.skipDelimited("\n", false);
    else if (command === "#") scanner.read(/[^\n]*/y);
    else if (/[:btTv]/.test(command)) scanner.read(/[ \t]*[^\s;]*/y);
    else if (/[qQl]/.test(command)) scanner.read(/[ \t]*\d*/y);
    else if (!/[{}=dDgGhHnNpPxzF]/.test(command)) return { beyond: UNCLEAR };
  }
  return { paths };
}

function skipAddress(scanner: ProgramScanner): boolean {
  const opening = scanner.read(/\/|\\./y);
  if (opening !== "" && !scanner.skipDelimited(opening[opening.length - 1], true)) return false;
  scanner.read(opening === "" ? /[\d$~+ \t]*/y : /[IM \t]*/y);
  return true;
}

/** Inspecting one cannot pause. */
const LONGEST_PROGRAM = 32 * 1024;

/** A program that is not known yet is left to the gate. One that the gate will not see cannot pass. */
export function inspectProgram(pieces: Operand[], inspectText: (program: Bytes) => Effects): Effects {
  if (pieces.every(isKnown)) {
    const program = textsOf(pieces).join("\n");
    return program.length > LONGEST_PROGRAM ? { beyond: "has a program too long to be checked" } : inspectText(program);
  }
  return pieces.some(({ kind }) => kind === "listed") ? { beyond: "takes its program from the names of files" } : {};
}

export const SED_RULE: CommandRule = {
  names: "sed gsed",
  describe: reader(
    { text: "-e --expression -l --line-length", attached: "-i -I --in-place", unsafe: "-f --file" },
    (args) => {
      const inPlace = args.has("-i -I --in-place");
      // BSD's `-i ''`
      const operands = inPlace && args.operands[0]?.text === "" ? args.operands.slice(1) : args.operands;
      const given = args.values("-e --expression");
      const { beyond, paths = [] } = inspectProgram(given.length > 0 ? given : operands.slice(0, 1), inspect);
      const elsewhere = args.values("-i -I --in-place").some(({ text }) => /[/*]/.test(text));
      return {
        beyond: elsewhere ? "puts its backups elsewhere" : beyond,
        paths: paths.concat(uses(given.length > 0 ? operands : operands.slice(1), inPlace ? "write" : "read")),
      };
    },
  ),
};
