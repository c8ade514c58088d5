import type { Bash } from "../bash.ts";
import type { ApprovalRequest } from "../session/options/options.ts";
import { internalsOf } from "./internals.ts";
import type { Tool, ToolInputSchema } from "./tool.ts";

// What every framework's adapter needs.

export { APPROVED, answered } from "../session/calls/questions.ts";

/** The policy's question about a call, if it has one. Only a script, and input for a job, are asked about. */
export async function questionAbout(bash: Bash, tool: Tool, input: unknown): Promise<ApprovalRequest | undefined> {
  return internalsOf(bash).questionAbout(bash.tools.indexOf(tool), input);
}

/** The Standard Schema interface, by which frameworks take a schema without a schema library. */
export interface StandardSchema<Value> {
  readonly "~standard": {
    readonly version: 1;
    readonly vendor: string;
    readonly types?: { readonly input: Value; readonly output: Value } | undefined;
    readonly validate: (value: unknown) => { readonly value: Value };
    readonly jsonSchema: {
      readonly input: () => Record<string, unknown>;
      readonly output: () => Record<string, unknown>;
    };
  };
}

export type ToolInput = Record<string, unknown>;

/** It lets everything through, because the tool words its own complaints better than a validator would. */
export function standardSchema(schema: ToolInputSchema | Record<string, unknown>): StandardSchema<ToolInput> {
  const copy = (): Record<string, unknown> => structuredClone(schema);
  return {
    "~standard": {
      version: 1,
      vendor: "nacre",
      validate: (value) => ({ value: value as ToolInput }),
      jsonSchema: { input: copy, output: copy },
    },
  };
}
