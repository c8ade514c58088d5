import { readFile } from "node:fs/promises";
import { dirname, extname, resolve } from "node:path";
import { check, OptionError } from "../../base/shape.ts";
import type { BashOptions } from "../../session/options/options.ts";
import { Converter } from "./convert.ts";
import type { Variables } from "./hcl/evaluate.ts";
import { readManifest } from "./hcl/manifest.ts";
import { parseJson } from "./json.ts";
import { anchorPaths } from "./paths.ts";
import { FILE_SHAPE } from "./schema.ts";
import { Mistake } from "./tree.ts";

/** Something wrong in a configuration file. The message starts with `file:line:column:`. */
export class ConfigError extends Error {
  override readonly name = "ConfigError";
  readonly file: string;
  /** Both count from 1. */
  readonly line: number;
  readonly column: number;

  constructor(file: string, line: number, column: number, problem: string) {
    super(`${file}:${line}:${column}: ${problem}`);
    this.file = file;
    this.line = line;
    this.column = column;
  }
}

type FileOptions = BashOptions & { $schema?: string; allow?: { bash?: string[] } };

/** Options that the caller will lay over the file's, and that decide which defaults apply. */
interface Overrides {
  readonly workspace?: string | undefined;
  readonly engine?: string | undefined;
  readonly isolation?: string | undefined;
  readonly auto?: boolean | undefined;
}

const EMPTY_ALLOW =
  'network.policy.allow is empty, so no URL is allowed. In agentc that means any URL: for that, write allow = [{ hostname = "*" }]';

export async function readConfigFile(
  path: string,
  tool: string | undefined,
  overrides: Overrides,
): Promise<BashOptions> {
  const data = await readFile(path).catch((error: Error) => {
    throw new Error(`cannot read the configuration file ${path}: ${error.message}`, { cause: error });
  });
  const options = readConfig(path, data, tool, process.env, overrides);
  if (isManifest(path) && options.network && !options.network.hostPrograms && !options.network.policy?.allow?.length)
    process.emitWarning(`${path}: ${EMPTY_ALLOW}`);
  const { policy, isolation = overrides.isolation, confinement } = options;
  if (!overrides.auto && !isolation && !(typeof policy === "object" && policy.mode === "auto")) return options;
  // Otherwise a script could choose the options of the next session.
  return { ...options, confinement: { ...confinement, readOnly: [...(confinement?.readOnly ?? []), resolve(path)] } };
}

export function readConfig(
  file: string,
  data: Uint8Array,
  tool: string | undefined,
  variables: Variables,
  overrides: Overrides = {},
): BashOptions {
  const text = new TextDecoder(encodingOf(data)).decode(data).replace(/\r\n?/g, "\n");
  const format = isManifest(file) ? "hcl" : "json";
  const converter = new Converter(format);
  try {
    const garbled = text.search(/[\0\ufffd]/);
    if (garbled >= 0) throw new Mistake(garbled, "this is not UTF-8 text; save the file as UTF-8");
    const { tree, secrets } =
      format === "hcl" ? readManifest(text, tool, variables) : { tree: parseJson(text), secrets: [] };
    const options = converter.convert(tree);
    check(FILE_SHAPE, options);
    const given = withMasked(toOptions(options as FileOptions), secrets);
    return anchorPaths(format === "hcl" ? withManifestLimits(given, overrides) : given, dirname(resolve(file)));
  } catch (caught) {
    const mistake = caught instanceof OptionError ? converter.locate(caught) : caught;
    if (!(mistake instanceof Mistake)) throw caught;
    const lines = text.slice(0, mistake.at).split("\n");
    throw new ConfigError(file, lines.length, [...lines[lines.length - 1]].length + 1, mistake.message);
  }
}

function isManifest(file: string): boolean {
  return [".hcl", ".acl"].includes(extname(file).toLowerCase());
}

/** Windows PowerShell writes UTF-16 with a byte order mark. */
function encodingOf([first, second]: Uint8Array): string {
  return first === 0xff && second === 0xfe ? "utf-16le" : "utf-8";
}

/** The manifest format has lower defaults for a sandbox than the library has. */
function withManifestLimits(options: BashOptions, overrides: Overrides): BashOptions {
  const { workspace = options.workspace, engine = options.engine } = overrides;
  if (workspace !== undefined || engine === "system") return options;
  return { ...options, limits: { maxCommandCount: 10_000, maxLoopIterations: 10_000, ...options.limits } };
}

/** A secret that no variable holds, such as one in a header, can still come back in a response. */
function withMasked(options: BashOptions, secrets: readonly string[]): BashOptions {
  const { env = {} } = options;
  const unmasked = secrets.filter((secret) => !Object.values(env.secrets ?? {}).includes(secret));
  return unmasked.length === 0
    ? options
    : { ...options, env: { ...env, masked: [...(env.masked ?? []), ...unmasked] } };
}

function toOptions({ $schema: _, allow, ...options }: FileOptions): BashOptions {
  if (!allow?.bash || options.policy === false) return options;
  const policy = typeof options.policy === "object" ? options.policy : {};
  return { ...options, policy: { ...policy, trustedDirs: [...(policy.trustedDirs ?? []), ...allow.bash] } };
}
