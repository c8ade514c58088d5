import type { Bytes } from "../../base/bytes.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Header, TransferWishes } from "../../kernel/network.ts";
import type { Process } from "../../kernel/process.ts";
import type { Output } from "../../kernel/streams.ts";
import { type Body, bodyOf, collectData, encodeField, readArgument } from "./body.ts";
import { CookieJar } from "./cookies.ts";
import { BadUsage, CurlError, EXIT } from "./errors.ts";
import { collectForm } from "./form.ts";
import { type CurlArguments, type CurlOptions, wishesOf } from "./options.ts";
import type { Reporter } from "./reporter.ts";

/** What holds for every URL of a command, with the files that its options name already read. */
export interface Plan {
  readonly process: Process;
  readonly options: CurlOptions;
  readonly reporter: Reporter;
  readonly wishes: TransferWishes;
  /** What is posted. */
  readonly body: Body | undefined;
  /** What is added to each URL's query. */
  readonly query: Bytes;
  readonly headers: readonly Header[];
  /** The names of curl's own headers that `-H` replaces or drops. */
  readonly overridden: string[];
  readonly jar: CookieJar | undefined;
  readonly headerDump: Output | undefined;
  readonly format: Bytes | undefined;
}

export async function makePlan(process: Process, args: CurlArguments, reporter: Reporter): Promise<Plan> {
  const { options } = args;
  const wishes = wishesOf(args);
  const data = await collectData(process, args);
  const posted =
    data === undefined || options.get ? undefined : { ...bodyOf(data), type: "application/x-www-form-urlencoded" };
  const form = await collectForm(process, args);
  if ([posted, form, options.upload[0], options.head].filter(Boolean).length > 1) {
    throw new BadUsage("You can only select one HTTP request method! -d, -F, -T and -I exclude each other");
  }
  const queries = options.get && data ? [data] : [];
  for (const field of options.urlQuery)
    queries.push(field.startsWith("+") ? field.slice(1) : await encodeField(process, "--url-query", field));
  const { writeOut } = options;
  return {
    process,
    options,
    reporter,
    wishes,
    body: posted ?? form,
    query: queries.join("&"),
    ...(await customHeaders(process, options)),
    jar: await loadCookies(process, options),
    headerDump: await openHeaderDump(process, options.dumpHeader),
    format: writeOut?.startsWith("@")
      ? (await readArgument(process, "-w", writeOut.slice(1))).replace(/[\r\n]/g, "")
      : writeOut,
  };
}

async function customHeaders(process: Process, options: CurlOptions): Promise<Pick<Plan, "headers" | "overridden">> {
  const headers: Header[] = [];
  const overridden: string[] = [];
  const add = (line: Bytes): void => {
    // `Name:` drops a header, and `Name;` sends it empty.
    const [, name, value = ""] = /^([^:]+):[ \t]*(.*)$/s.exec(line) ?? /^([^;]+);[ \t]*$/.exec(line) ?? [];
    if (name === undefined) return;
    overridden.push(name.toLowerCase());
    if (value !== "" || !line.includes(":")) headers.push([name, value.replace(/\r?\n?$/, "")]);
  };
  for (const text of options.header) {
    const lines = text.startsWith("@") ? (await readArgument(process, "-H", text.slice(1))).split(/\r?\n/) : [text];
    lines.forEach(add);
  }
  for (const name of options.json.length > 0 ? ["Content-Type", "Accept"] : []) {
    if (!overridden.includes(name.toLowerCase())) add(`${name}: application/json`);
  }
  return { headers, overridden };
}

async function loadCookies(process: Process, options: CurlOptions): Promise<CookieJar | undefined> {
  const files = options.cookie.filter((text) => !text.includes("="));
  if (files.length === 0 && options.cookieJar === undefined) return undefined;
  const jar = new CookieJar();
  for (const file of files) {
    // A missing file is how scripts start with an empty jar.
    if (file === "-" || (await process.fs.tryStat(file)))
      jar.load(await readArgument(process, "-b", file), !options.junkCookies);
  }
  return jar;
}

async function openHeaderDump(process: Process, name: Bytes | undefined): Promise<Output | undefined> {
  if (name === undefined) return undefined;
  if (name === "-") return process.stdout;
  return process.openOutput(name).catch((caught) => {
    throw new CurlError(EXIT.writeError, `Failed to open ${name}: ${systemError(caught).message}`);
  });
}
