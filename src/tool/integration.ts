import { decode } from "../base/bytes.ts";
import { isRecord } from "../base/shape.ts";
import { type Bash, SessionBash } from "../bash.ts";
import { LEAVES_JAIL } from "../session/calls/questions.ts";
import type { ApprovalRequest } from "../session/options/options.ts";
import { decodeKeys } from "./keys.ts";
import type { Tool, ToolInputSchema } from "./tool.ts";

// What every framework's adapter needs.

export { APPROVED, answered } from "../session/calls/questions.ts";

/** The policy's question about a call, if it has one. Only a script, and input for a job, are asked about. */
export async function questionAbout(bash: Bash, tool: Tool, input: unknown): Promise<ApprovalRequest | undefined> {
  if (tool === bash.tools[3] && isRecord(input) && typeof input.input === "string") {
    const job = SessionBash.sessionOf(bash).jobs.get(String(input.shell_id));
    return job?.result ? undefined : job?.input?.question(decodeKeys(input.input));
  }
  if (tool !== bash.tools[0] || !isRecord(input) || typeof input.command !== "string") return undefined;
  const cwd = typeof input.working_dir === "string" && input.working_dir !== "" ? input.working_dir : undefined;
  const session = SessionBash.sessionOf(bash);
  const { verdict, commands, reasons, remembers } = await session.judge(input.command, cwd);
  const leaves = String(input.outside) === "true" && verdict !== "deny" && "outside" in tool.inputSchema.properties;
  if (verdict !== "ask" && !leaves) return undefined;
  const { secrets } = session.parts;
  return {
    kind: leaves ? "outside" : "command",
    script: secrets.maskText(input.command),
    description: typeof input.description === "string" ? secrets.maskText(input.description) : undefined,
    cwd: decode(secrets.mask(session.absolute(cwd ?? ".", session.cwd))),
    commands,
    reasons: leaves ? [...(verdict === "ask" ? reasons : []), LEAVES_JAIL] : reasons,
    remembers: leaves ? undefined : remembers,
  };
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
