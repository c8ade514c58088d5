import { programOf, wordsOf } from "../operand.ts";
import { leadsWith, mentionsFlag } from "../options.ts";
import { DESTRUCTIVE } from "./destructive.ts";
import type { HazardRule } from "./hazard-rule.ts";
import { ON_MACHINE } from "./machine.ts";
import { ON_REMOTE } from "./remote.ts";

/** Something that a command does which needs more than trust in a directory. */
export interface Hazard extends HazardRule {
  /** It loses files or history here, or it acts on a remote or on the machine, where no undo reaches. */
  readonly kind: "destroys" | "remote" | "machine";
}

const HAZARDS: readonly Hazard[] = [
  ...DESTRUCTIVE.map((rule) => ({ ...rule, kind: "destroys" as const })),
  ...ON_REMOTE.map((rule) => ({ ...rule, kind: "remote" as const })),
  ...ON_MACHINE.map((rule) => ({ ...rule, kind: "machine" as const })),
];

const BY_PROGRAM = new Map<string, { hazard: Hazard; leading: string[] }[]>();
for (const hazard of HAZARDS) {
  for (const [program, ...leading] of spellings(hazard.commands)) {
    BY_PROGRAM.set(program, [...(BY_PROGRAM.get(program) ?? []), { hazard, leading }]);
  }
}

/** Words that run the command which follows them, with the project's own tools on PATH. */
const RUNNER =
  /^(?:npx|pnpx|bunx|uvx|corepack|(?:npm|pnpm|yarn|bun|bundle) (?:exec|dlx|x)|(?:uv|poetry|pdm|pipenv|pipx|hatch) run|python[\d.]* -m)(?: -\S*)* /;

/** Each command of a list such as `npm|yarn publish, docker push`, as its words. */
export function spellings(commands: string): string[][] {
  return commands
    .split(",")
    .flatMap((command) =>
      wordsOf(command).reduce<string[][]>(
        (starts, word) => starts.flatMap((start) => word.split("|").map((choice) => [...start, choice])),
        [[]],
      ),
    );
}

/** The hazards of a command, the destructive ones first. `isFile` says whether a word names a file that exists. */
export function findHazards(words: readonly string[], isFile: (word: string) => boolean): Hazard[] {
  const program = programOf(words[0]).replace(/(?<=.)@.*/, "");
  const args = words.slice(1);
  const own = (BY_PROGRAM.get(program) ?? [])
    .filter(({ hazard: { flags, operand, when, unless }, leading }) => {
      if (!leadsWith(args, leading) || unless?.(args)) return false;
      if (!flags && !operand && !when) return true;
      return mentionsFlag(args, flags ?? "") || args.some((word) => operand?.test(word)) || when?.(args, isFile);
    })
    .map(({ hazard }) => hazard);
  const runner = RUNNER.exec([program, ...args.slice(0, 8)].join(" "));
  const inner = runner ? words.slice(wordsOf(runner[0]).length) : [];
  return inner.length > 0 ? own.concat(findHazards(inner, isFile)) : own;
}
