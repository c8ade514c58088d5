import { Buffer } from "#runtime/buffer";
import { singleQuote } from "../../../base/quoting.ts";
import { PARSER_OVERHEAD, readDocuments, writeDocument } from "../formats/index.ts";
import { allocations, Node, plainTag, YqError } from "../node.ts";
import type { InputFormat, OutputFormat } from "../task.ts";
import type { Call, Functions } from "./context.ts";
import { splitText } from "./operators.ts";

// The functions on strings, and those that turn values into text and back.

type Run = Functions[string];

const edit =
  (change: (text: string, call: Call) => string): Run =>
  (call) =>
    Object.assign(Node.of(change(textOf(call.node), call)), { style: call.node.style });

const encoder =
  (output: OutputFormat, usualIndent: number): Run =>
  ({ node, count, one }) => {
    const indent = count > 0 ? Number(one(0).value) : usualIndent;
    const text = writeDocument(Object.assign(node.copy(), { preamble: "" }), {
      output,
      indent,
      unwrap: output !== "json",
    });
    return Node.of(indent === 0 ? text.replace(/\n+$/, "") : text);
  };

const decoder =
  (format: InputFormat): Run =>
  ({ node }) =>
    parsed(node.resolved.value, format);

const stringify: Run = ({ node: { resolved: node } }) =>
  Node.of(node.kind === "scalar" ? node.value : writeDocument(node, { output: "yaml", indent: 2 }).slice(0, -1));

export const TEXT_FUNCTIONS: Functions = {
  upcase: edit((text) => text.toUpperCase()),
  downcase: edit((text) => text.toLowerCase()),
  ascii_upcase: edit((text) => text.toUpperCase()),
  ascii_downcase: edit((text) => text.toLowerCase()),
  trim: edit((text) => text.trim()),
  split: ({ node, one }) => (node.isNull ? [] : splitText(textOf(node), one(0).value)),
  join({ node: { resolved: node }, one }) {
    if (node.kind !== "seq") throw new YqError(`cannot join with ${node.tag}, can only join arrays of scalars`);
    const { value: glue } = one(0);
    allocations.add(node.children.reduce((size, { value }) => size + value.length + glue.length, 0));
    return Node.of(node.children.map(({ resolved: item }) => (item.isNull ? "" : item.value)).join(glue));
  },
  test: (call) => Node.of(matches(call).length > 0),
  match: (call) =>
    matches(call).map((found) => {
      const captures = found.slice(1).map((text, at) => Node.map(describe(text, found.indices?.[at + 1]?.[0])));
      return Node.map([...describe(found[0], found.index), ["captures", Node.seq(captures)]]);
    }),
  capture: (call) =>
    matches(call).map(({ groups = {} }) =>
      Node.map(Object.entries(groups).map(([name, text]) => [name, Node.of(text ?? null)])),
    ),
  sub: edit((text, call) => {
    const [pattern, { value: template }] = call.count > 1 ? [call.one(0), call.one(1)] : call.all(0);
    return text.replace(compile(pattern.value), (...found: unknown[]) => {
      allocations.add(template.length);
      const named = Object(found.at(-1));
      return template.replace(/\$(?:\$|\{(\w+)\}|(\w+))/g, (_, braced?: string, bare?: string) => {
        const name = braced ?? bare;
        if (name === undefined) return "$";
        const group = /^\d+$/.test(name)
          ? found.slice(0, found.findIndex(Number.isInteger))[Number(name)]
          : named[name];
        if (typeof group !== "string") return "";
        allocations.add(group.length);
        return group;
      });
    });
  }),
  to_string: stringify,
  to_number({ node: { resolved: node } }) {
    const number = Node.scalar(plainTag(node.value), node.value);
    if (!number.isNumber) throw new YqError(`cannot convert '${node.value}' to a number`);
    return number;
  },
  env({ context, one }) {
    const text = context.env.get(one(0).value);
    if (!text) throw new YqError(`value for env variable '${one(0).value}' not provided in env()`);
    return parsed(text, "yaml");
  },
  strenv: ({ context, one }) => Node.of(context.env.get(one(0).value) ?? ""),
  envsubst: edit((text, { context, count, one }) =>
    text.replace(
      /\$(?:(\w+)|\{(\w+)(?:(:?)[-=]([^}]*))?\})/g,
      (_, bare?: string, braced?: string, colon?: string, fallback?: string) => {
        const name = bare ?? braced ?? "";
        const set = context.env.get(name);
        const value = set === undefined || (set === "" && colon) ? (fallback ?? set) : set;
        const refusal = value === undefined ? "nu" : value === "" ? "ne" : undefined;
        if (refusal && count > 0 && one(0).value.includes(refusal)) throw new YqError(`variable \${${name}} not set`);
        allocations.add(value?.length ?? 0);
        return value ?? "";
      },
    ),
  ),
  load: ({ context, one }) => parsed(context.load(one(0).value), "yaml"),
  load_str: ({ context, one }) => Node.of(context.load(one(0).value)),
  now: () => Node.scalar("!!timestamp", new Date().toISOString().replace(/\.\d+/, "")),
  to_json: encoder("json", 2),
  "@json": encoder("json", 0),
  to_yaml: encoder("yaml", 2),
  "@yaml": encoder("yaml", 2),
  to_props: encoder("props", 2),
  "@props": encoder("props", 2),
  to_csv: encoder("csv", 0),
  "@csv": encoder("csv", 0),
  to_tsv: encoder("tsv", 0),
  "@tsv": encoder("tsv", 0),
  // YAML's parser reads JSON too, and keeps its flow style as the real yq does.
  from_json: decoder("yaml"),
  "@jsond": decoder("yaml"),
  from_yaml: decoder("yaml"),
  "@yamld": decoder("yaml"),
  from_props: decoder("props"),
  from_xml: decoder("xml"),
  from_csv: decoder("csv"),
  from_tsv: decoder("tsv"),
  "@base64": ({ node }) => Node.of(Buffer.from(textOf(node)).toString("base64")),
  "@base64d": ({ node }) => Node.of(Buffer.from(node.resolved.value, "base64").toString()),
  "@uri": ({ node }) => Node.of(new URLSearchParams({ "": textOf(node) }).toString().slice(1)),
  "@urid": ({ node }) => Node.of(decodeURIComponent(textOf(node).replaceAll("+", " "))),
  "@sh": ({ node }) => Node.of(textOf(node).replace(/[^\w@%+=:,./-].*/s, singleQuote)),
};

function textOf({ resolved: { kind, tag, value } }: Node): string {
  if (kind !== "scalar" || (tag !== "!!str" && tag.startsWith("!!")))
    throw new YqError(`this works only on strings, not on ${tag}`);
  return value;
}

function parsed(text: string, format: InputFormat): Node {
  allocations.add(text.length * PARSER_OVERHEAD[format]);
  return readDocuments(text, format)[0] ?? Node.of(null);
}

/** Go's syntax differs from JavaScript's in its flags, named groups and classes. */
function compile(pattern: string): RegExp {
  const [prefix = "", flags = ""] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  const classes: Record<string, string> = {
    alpha: "A-Za-z",
    digit: "0-9",
    alnum: "A-Za-z0-9",
    upper: "A-Z",
    lower: "a-z",
    space: "\\s",
  };
  const source = pattern
    .slice(prefix.length)
    .replaceAll("(?P<", "(?<")
    .replace(/\[:(\w+):\]/g, (all, name: string) => classes[name] ?? all);
  return new RegExp(source, `dg${flags}`);
}

/** The first match, or with the flag "g", all. */
function matches({ node, count, one }: Call): RegExpExecArray[] {
  const found = textOf(node).matchAll(compile(one(0).value));
  if (count > 1 && one(1).value.includes("g")) return [...found];
  const [first] = found;
  return first ? [first] : [];
}

function describe(text: string | undefined, offset = -1): [string, Node][] {
  return [
    ["string", Node.of(text ?? null)],
    ["offset", Node.of(offset)],
    ["length", Node.of(text?.length ?? 0)],
  ];
}
