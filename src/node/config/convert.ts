import { type OptionError, showPath, type ValuePath } from "../../base/shape.ts";
import { fileSchema } from "./schema.ts";
import { type Field, type Fields, Mistake, type Scalar, unknown, type Value } from "./tree.ts";

/** As much of JSON Schema as the options use. */
interface Schema {
  readonly type?: string | readonly string[];
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly additionalProperties?: Schema | false;
  readonly items?: Schema;
  readonly anyOf?: readonly Schema[];
  readonly enum?: readonly unknown[];
  readonly $ref?: string;
  readonly $defs?: { readonly backend: Schema };
}

interface Origin {
  readonly at: number;
  /** The path as the file spells it. */
  readonly spelling: ValuePath;
  readonly secret: boolean;
}

/**
 * Turns a file's tree into plain options, and remembers where each came from. The schema tells it an option's name
 * from a name that the user chose, and a limit from other numbers. Whether the values are right is not its concern.
 */
export class Converter {
  readonly #isHcl: boolean;
  readonly #root: Schema = fileSchema();
  readonly #origins = new Map<string, Origin>();

  constructor(format: "hcl" | "json") {
    this.#isHcl = format === "hcl";
  }

  convert(value: Value, given = this.#root, path: ValuePath = [], spelling: ValuePath = []): unknown {
    this.#origins.set(JSON.stringify(path), {
      at: value.at,
      spelling,
      secret: value.kind === "scalar" && value.secret === true,
    });
    const schema = this.#branchFor(value, given);
    if (value.kind === "scalar") return this.#scalar(value, schema);
    if (value.kind === "fields") return this.#fields(value, schema, path, spelling);
    return value.items.map((item, index) =>
      this.convert(item, schema.items ?? {}, [...path, index], [...spelling, index]),
    );
  }

  /** Puts a wrong option at its place in the file, or at that of the nearest one around it. */
  locate({ path, message }: OptionError): Mistake {
    for (let length = path.length; length >= 0; length--) {
      const origin = this.#origins.get(JSON.stringify(path.slice(0, length)));
      if (!origin) continue;
      const respelt =
        length === 0
          ? message
          : message.replace(`"${showPath(path.slice(0, length))}`, () => `"${showPath(origin.spelling)}`);
      return new Mistake(origin.at, origin.secret ? respelt.replace(/, not .*/s, "") : respelt);
    }
    return new Mistake(0, message);
  }

  #branchFor(value: Value, given: Schema): Schema {
    const schema = given.$ref ? (this.#root.$defs?.backend ?? {}) : given;
    if (!schema.anyOf) return schema;
    if (value.kind !== "fields") return schema.anyOf[0];
    const objects = schema.anyOf.filter(({ type }) => type === "object");
    const kind = value.fields.find(({ name }) => name === "kind")?.value;
    const match = objects.find(
      ({ properties }) => kind?.kind === "scalar" && properties?.kind?.enum?.includes(kind.value),
    );
    // With no kind to go by, the fields of any will do, and the check says what is wrong with the kind.
    return match ?? { properties: Object.assign({}, ...objects.map(({ properties }) => properties)) };
  }

  /** HCL converts between strings, numbers and booleans, which is how the text of a variable becomes a limit. */
  #scalar({ value }: Scalar, { type = [] }: Schema): unknown {
    const wants = (name: string): boolean => [type].flat().includes(name);
    if (value === null) return wants("null") ? Infinity : this.#isHcl ? undefined : null;
    if (!this.#isHcl) return value;
    if (wants("string")) return String(value);
    if (wants("number") && /^\d+(\.\d+)?$/.test(String(value))) return Number(value);
    return wants("boolean") && (value === "true" || value === "false") ? value === "true" : value;
  }

  #fields({ fields }: Fields, schema: Schema, path: ValuePath, spelling: ValuePath): unknown {
    const { properties = {}, additionalProperties } = schema;
    const keys = new Map(Object.keys(properties).map((key) => [this.#isHcl ? snakeCase(key) : key, key]));
    const entries: [string, unknown][] = [];
    for (const [name, same] of groupByName(fields)) {
      const key = keys.size > 0 ? keys.get(name) : name;
      if (key === undefined) throw unknown(same[0].at, "field", name, keys.keys());
      const inner = keys.size > 0 ? properties[key] : additionalProperties || {};
      entries.push([key, this.convert(soleValue(same, inner), inner, [...path, key], [...spelling, name])]);
    }
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
}

/** Where a list is wanted, each block of that name is an item. Otherwise a name may come only once. */
function soleValue(same: readonly Field[], schema: Schema): Value {
  const labelled = same.find(({ labels = [] }) => labels.length > 0);
  if (labelled) throw new Mistake(labelled.at, `the block "${labelled.name}" takes no label; is a "=" missing?`);
  if (schema.items && same.every(({ labels }) => labels))
    return { kind: "list", at: same[0].at, items: same.map(({ value }) => value) };
  if (same.length > 1) throw new Mistake(same[1].at, `"${same[1].name}" is set twice`);
  return same[0].value;
}

function groupByName(fields: readonly Field[]): Map<string, Field[]> {
  const groups = new Map<string, Field[]>();
  for (const field of fields) if (!groups.get(field.name)?.push(field)) groups.set(field.name, [field]);
  return groups;
}

function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}
