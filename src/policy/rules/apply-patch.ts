import { readHeader } from "../../base/codex-patch.ts";
import { type CommandRule, unexplained, uses } from "../effects.ts";
import { isKnown, known } from "../operand.ts";

/** It edits the files that its patch names, if the patch can be read beforehand. */
export const APPLY_PATCH_RULE: CommandRule = {
  names: "apply_patch",
  describe(args, input) {
    const patch = args.length === 0 ? input.text : args[0];
    if (!patch || !isKnown(patch) || args.length > 1)
      return unexplained([], "edits files that are not known beforehand");
    const paths = patch.text.split("\n").flatMap((line) => readHeader(line)?.path ?? []);
    return { paths: uses(paths.map(known), "write"), namedInInput: args.length === 0 };
  },
};
