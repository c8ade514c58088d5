import { editDistance } from "../../../base/suggest.ts";
import { type Field, type Fields, Mistake, unknown, type Value } from "../tree.ts";
import { capabilitiesOption, isTrue } from "./access.ts";
import { Evaluator, type Variables } from "./evaluate.ts";
import { type Expression, parseHcl } from "./parse.ts";

type Block = Field<Expression>;

const SECTIONS = ["agent", "tool", "locals", "filesystem", "network"];
/** These restrict the shell, so passing over one that is misplaced would leave it less confined than was meant. */
const TOOL_SETTINGS = ["policy", "limits", "env", "isolation", "capabilities", "mounts"];
/** What a tool of any kind may have. None is an option of the shell, and the last two are for the agent's runtime. */
const TOOL_FIELDS = ["kind", "enabled", "capabilities", "description", "config"];

export interface Manifest {
  /** The tool's options, as the manifest writes them. */
  readonly tree: Fields;
  readonly secrets: readonly string[];
}

/** Gathers what a manifest says about one bash tool. */
export function readManifest(text: string, label: string | undefined, variables: Variables): Manifest {
  const blocks = parseHcl(text);
  for (const block of blocks) checkSection(block);
  const named = (...names: string[]): Block[] => blocks.filter(({ name }) => names.includes(name));
  if (named(...SECTIONS).length === 0)
    throw new Mistake(0, `this manifest has none of the blocks ${SECTIONS.join(", ")}`);
  const evaluator = new Evaluator(named("locals").flatMap(bodyOf), variables);
  const tool = chooseTool(named("tool"), label, evaluator);
  const settings = tool ? bodyOf(tool).filter(({ name }) => !TOOL_FIELDS.includes(name)) : [];
  const written = [...named("filesystem", "network"), ...settings];
  const required = tool && findField(tool, "capabilities");
  const access = {
    held: heldBy(named("agent"), evaluator),
    required: required && evaluator.evaluate(required.value),
    isEnabled: !tool || isEnabled(tool, evaluator),
  };
  const fields = [...capabilitiesOption(access), ...written.map((field) => secretsApart(evaluator.field(field)))];
  return { tree: { kind: "fields", at: tool?.at ?? 0, fields }, secrets: [...evaluator.secrets] };
}

/** What belongs to the agent's own runtime is passed over, unless it looks like a slip. */
function checkSection({ name, at }: Block): void {
  if (TOOL_SETTINGS.includes(name))
    throw new Mistake(at, `"${name}" cannot stand at the top of a manifest: put it in its block`);
  if (SECTIONS.some((section) => isSlipFor(section, name)) && !SECTIONS.includes(name))
    throw unknown(at, "block", name, SECTIONS);
}

function isSlipFor(meant: string, written: string): boolean {
  const typed = written.slice(0, 40).toLowerCase();
  const isShuffled = [...typed].sort().join() === [...meant].sort().join();
  return written !== meant && (isShuffled || editDistance(typed, meant) <= (meant.length > 5 ? 2 : 1));
}

function bodyOf({ name, value }: Block): readonly Block[] {
  if (value.kind !== "fields") throw new Mistake(value.at, `"${name}" must be a block`);
  return value.fields;
}

/** The field of that name, in a block where other names are free. */
function findField(block: Block, wanted: string): Block | undefined {
  const [field, second] = bodyOf(block).filter(({ name }) => name === wanted);
  if (second) throw new Mistake(second.at, `"${wanted}" is set twice`);
  const slip = field ? undefined : bodyOf(block).find(({ name }) => isSlipFor(wanted, name));
  if (slip) throw unknown(slip.at, "field", slip.name, [wanted]);
  return field;
}

function heldBy([agent, second]: readonly Block[], evaluator: Evaluator): Value | undefined {
  if (second) throw new Mistake(second.at, "a manifest may have only one agent block");
  if (!agent) return undefined;
  const held = findField(agent, "capabilities");
  return held ? evaluator.evaluate(held.value) : { kind: "list", at: agent.at, items: [] };
}

function isEnabled(tool: Block, evaluator: Evaluator): boolean {
  const field = findField(tool, "enabled");
  return !field || isTrue(evaluator.evaluate(field.value));
}

function chooseTool(tools: readonly Block[], label: string | undefined, evaluator: Evaluator): Block | undefined {
  const kinds = tools.map((tool) => kindOf(tool, evaluator));
  const shells = tools.filter((_, index) => kinds[index].name === "bash");
  const slip = shells.length === 0 ? kinds.find(({ name }) => isSlipFor("bash", name)) : undefined;
  if (slip) throw unknown(slip.at, "kind", slip.name, ["bash"]);
  const labels = shells.map((tool) => tool.labels?.[0] ?? "");
  const named = shells.filter((_, index) => label === undefined || labels[index] === label);
  const [chosen = named.at(0), second] = named.filter((tool) => isEnabled(tool, evaluator));
  if (second)
    throw new Mistake(second.at, `there are several bash tools (${labels.join(", ")}): choose one by its label`);
  if (!chosen && label !== undefined) throw unknown(shells[0]?.at ?? 0, "bash tool", label, labels);
  return chosen;
}

function kindOf(tool: Block, evaluator: Evaluator): { name: string; at: number } {
  const field = findField(tool, "kind");
  const kind = field && evaluator.evaluate(field.value);
  if (kind?.kind !== "scalar" || typeof kind.value !== "string")
    throw new Mistake(kind?.at ?? tool.at, 'a tool needs a kind, such as kind = "bash"');
  return { name: kind.value, at: kind.at };
}

/** A variable of `env.set` that is made from a secret belongs in `env.secrets`, where it is masked. */
function secretsApart(env: Field): Field {
  if (env.name !== "env" || env.value.kind !== "fields") return env;
  const moved: Field[] = [];
  const fields = env.value.fields.map((field) => {
    if (field.name !== "set" || field.value.kind !== "fields") return field;
    const isSecret = ({ value }: Field): boolean => value.kind === "scalar" && value.secret === true;
    moved.push(...field.value.fields.filter(isSecret));
    return {
      ...field,
      value: { ...field.value, fields: field.value.fields.filter((variable) => !isSecret(variable)) },
    };
  });
  if (moved.length === 0) return env;
  const index = fields.findIndex(({ name }) => name === "secrets");
  const secrets: Field = fields[index] ?? {
    name: "secrets",
    at: env.at,
    value: { kind: "fields", at: env.at, fields: [] },
  };
  if (secrets.value.kind === "fields") {
    fields[index < 0 ? fields.length : index] = {
      ...secrets,
      value: { ...secrets.value, fields: [...secrets.value.fields, ...moved] },
    };
  }
  return { ...env, value: { ...env.value, fields } };
}
