import { described, type JsonSchema, listOf, object, string } from "../../base/shape.ts";
import { BACKEND, BASH_OPTION_FIELDS } from "../../session/options/option-shapes.ts";

/** The options, and what only a file may hold. */
export const FILE_SHAPE = object({
  $schema: string,
  ...BASH_OPTION_FIELDS,
  allow: described("Another spelling of policy.trustedDirs.", object({ bash: listOf(string) })),
});

/** What schema/nacre.schema.json holds. */
export function fileSchema(): JsonSchema {
  return {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    title: "Nacre configuration",
    ...FILE_SHAPE.schema(),
    $defs: { backend: BACKEND.schema() },
  };
}
