import type { Bytes } from "../../base/bytes.ts";
import { systemError } from "../../kernel/errno.ts";
import { Failure } from "../../kernel/unwind.ts";
import { requireOperands } from "../shared/failures.ts";
import { flag, type OptionValues, quoteValue, UsageError } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";
import { deleting, type Edit, editor, squeezing, translating } from "./tr-edits.ts";
import { ALL_BYTES, type Element, parseSet } from "./tr-sets.ts";

const OPTIONS = {
  complement: flag("-c, -C, --complement", "use the bytes that are not in SET1"),
  delete: flag("-d, --delete", "delete the bytes of SET1"),
  squeeze: flag("-s, --squeeze-repeats", "print one byte for a run of it, if it is in the last SET"),
  truncate: flag("-t, --truncate-set1", "cut SET1 to the length of SET2"),
};
type Options = OptionValues<typeof OPTIONS>;

export const tr = utility({
  usage: "[OPTION]... SET1 [SET2]",
  summary: "Translate, squeeze or delete bytes of standard input.",
  options: OPTIONS,
  notes: "A SET holds bytes, \\n and other escapes, \\NNN, ranges such as a-z, [:class:], [=c=], [c*] and [c*N].",
  stopAtOperand: true,
  async run(process, { options, operands }) {
    checkOperands(operands, options);
    if (operands.some((set) => set.replace(/\\./gs, "").endsWith("\\"))) {
      await process.warn("warning: an unescaped backslash at end of string is not portable");
    }
    for (const [, first, last] of operands.flatMap((set) => [...set.matchAll(/\\(?:([4-7][0-7])([0-7])|.)/gs)])) {
      if (first === undefined) continue;
      const reading = `interpreted as the 2-byte sequence \\0${first}, ${last}`;
      await process.warn(`warning: the ambiguous octal escape \\${first}${last} is being\n\t${reading}`);
    }
    const transform = compile(operands, options);
    const { stdin, stdout } = process;
    try {
      for (let chunk = await stdin.read(); chunk !== ""; chunk = await stdin.read()) {
        await stdout.write(transform(chunk));
      }
    } catch (caught) {
      const error = systemError(caught);
      throw error.code === "EISDIR" ? new Failure(`read error: ${error.message}`) : error;
    }
    return 0;
  },
});

function checkOperands(operands: readonly Bytes[], options: Options): void {
  if (operands.length === 1 && options.delete === options.squeeze) {
    const purpose = options.delete ? "both deleting and squeezing repeats" : "translating";
    throw new UsageError(
      `missing operand after ${quoteValue(operands[0])}\nTwo strings must be given when ${purpose}.`,
    );
  }
  const onlyDeletes = options.delete && !options.squeeze;
  if (operands.length === 2 && onlyDeletes) {
    throw new UsageError(
      `extra operand ${quoteValue(operands[1])}\nOnly one string may be given when deleting without squeezing repeats.`,
    );
  }
  requireOperands(operands, 1, onlyDeletes ? 1 : 2);
}

function compile(sets: readonly Bytes[], options: Options): (chunk: Bytes) => Bytes {
  const [first, second] = sets.map(parseSet);
  if (first.some(isFill)) throw new Failure("the [c*] repeat construct may not appear in string1");
  const listed = first.flatMap((element) => element.bytes);
  const sources = options.complement ? ALL_BYTES.filter((byte) => !listed.includes(byte)) : listed;
  const edits: Edit[] = [];
  if (options.delete) {
    if (second?.some(isFill)) throw new Failure("the [c*] construct may appear in string2 only when translating");
    edits.push(deleting(sources));
  } else if (second) edits.push(translating(sources, expandTargets(first, second, sources.length, options)));
  if (options.squeeze) edits.push(squeezing(second?.flatMap((element) => element.bytes) ?? sources));
  return editor(edits);
}

function isFill(element: Element): boolean {
  return element.kind === "fill";
}

function isCase(element: Element): boolean {
  return element.kind === "upper" || element.kind === "lower";
}

/** The second set, stretched to `length` bytes. */
function expandTargets(first: Element[], second: Element[], length: number, options: Options): number[] {
  if (second.filter(isFill).length > 1) throw new Failure("only one [c*] repeat construct may appear in string2");
  if (second.some(({ kind }) => kind === "equivalence")) {
    throw new Failure("[=c=] expressions may not appear in string2 when translating");
  }
  if (second.some(({ kind }) => kind === "class")) {
    throw new Failure(
      "when translating, the only character classes that may appear in\nstring2 are 'upper' and 'lower'",
    );
  }
  const fixed = second.reduce((sum, element) => sum + (isFill(element) ? 0 : element.bytes.length), 0);
  const filled = second.map((element) =>
    isFill(element) ? { ...element, bytes: Array(Math.max(0, length - fixed)).fill(element.bytes[0]) } : element,
  );
  const aligned = caseOffsets(first);
  if (!options.complement && caseOffsets(filled).some((at) => at <= length && !aligned.includes(at))) {
    throw new Failure("misaligned [:upper:] and/or [:lower:] construct");
  }
  const targets = filled.flatMap((element) => element.bytes);
  if (targets.length < length && !options.truncate) {
    if (targets.length === 0) throw new Failure("when not truncating set1, string2 must be non-empty");
    if (isCase(second[second.length - 1])) {
      throw new Failure(
        "when translating with string1 longer than string2,\nthe latter string must not end with a character class",
      );
    }
    while (targets.length < length) targets.push(targets[targets.length - 1]);
  }
  const hasClass = first.some((element) => element.kind === "class" || isCase(element));
  if (options.complement && hasClass && (targets.length !== length || new Set(targets).size > 1)) {
    throw new Failure(
      "when translating with complemented character classes,\nstring2 must map all characters in the domain to one",
    );
  }
  return targets;
}

/** Where each `[:upper:]` and `[:lower:]` starts. */
function caseOffsets(set: readonly Element[]): number[] {
  const offsets: number[] = [];
  let at = 0;
  for (const element of set) {
    if (isCase(element)) offsets.push(at);
    at += element.bytes.length;
  }
  return offsets;
}
