import { isRecord } from "../base/shape.ts";
import type { Bash } from "../bash.ts";
import type { Approver, Check } from "../session/options/options.ts";
import type { Tool, ToolInputSchema } from "./tool.ts";

// What every framework's adapter needs, on top of the public members of `Bash`.

/** For a call that the framework has already had approved. Bans still hold. */
export const APPROVED: Approver = () => "once";

/** The policy's question about a call, if it has one. Only the shell tool ever asks. */
export async function questionAbout(bash: Bash, tool: Tool, input: unknown): Promise<Check | undefined> {
  if (tool !== bash.tools[0] || !isRecord(input) || typeof input.command !== "string") return undefined;
  const cwd = typeof input.working_dir === "string" && input.working_dir !== "" ? input.working_dir : undefined;
  const check = await bash.check(input.command, { cwd });
  return check.verdict === "ask" ? check : undefined;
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
