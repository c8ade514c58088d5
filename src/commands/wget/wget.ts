import { Buffer } from "#runtime/buffer";
import type { Bytes } from "../../base/bytes.ts";
import { joinPath } from "../../base/path.ts";
import { APPEND } from "../../kernel/filesystem.ts";
import {
  findHeader,
  type Header,
  type HttpResponse,
  isHeader,
  NetworkError,
  type Transfer,
} from "../../kernel/network.ts";
import type { Process } from "../../kernel/process.ts";
import type { Output } from "../../kernel/streams.ts";
import { Failure } from "../../kernel/unwind.ts";
import { CurlError } from "../curl/errors.ts";
import { parseTarget, redirectTarget, showTarget, type Target } from "../curl/target.ts";
import { commit, openDraft } from "../shared/draft.ts";
import { explain } from "../shared/failures.ts";
import { openOperand } from "../shared/inputs.ts";
import { flag, list, type OptionValues, UsageError, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";

const OPTIONS = {
  output: value("-O, --output-document=FILE", "write all documents to FILE; - is standard output"),
  prefix: value("-P, --directory-prefix=DIR", "save the files in DIR"),
  inputFile: value("-i, --input-file=FILE", "fetch the URLs in FILE too"),
  quiet: flag("-q, --quiet", "print no messages"),
  brief: flag("--no-verbose", "print one line for each file (-nv)"),
  noClobber: flag("--no-clobber", "skip files that exist (-nc)"),
  resume: flag("-c, --continue", "fetch the rest of a file that exists"),
  spider: flag("--spider", "only check that the document exists"),
  showHeaders: flag("-S, --server-response", "print the headers of each response"),
  onError: flag("--content-on-error", "keep the body of an error too"),
  header: list("--header=LINE", "send this header"),
  agent: value("-U, --user-agent=TEXT", "send this User-Agent"),
  user: value("--user=NAME, --http-user=NAME", "the name for basic authentication"),
  password: value("--password=TEXT, --http-password=TEXT", "its password"),
  method: value("--method=METHOD", "use this method"),
  data: value("--post-data=TEXT, --body-data=TEXT", "send TEXT as the body"),
  dataFile: value("--post-file=FILE, --body-file=FILE", "send the contents of FILE as the body"),
  timeout: value("-T, --timeout=SECONDS", "give up on a server that does not answer"),
  redirects: value("--max-redirect=NUM", "follow at most NUM redirects"),
  tries: value("-t, --tries=NUM", "ignored: each URL is tried once"),
  progress: value("--progress=TYPE", "ignored"),
  ignored: flag("-v, --verbose, --show-progress, --no-check-certificate, --auth-no-challenge", "ignored"),
};
type Options = OptionValues<typeof OPTIONS>;

const EXIT = { other: 1, usage: 2, file: 3, network: 4, certificate: 5, authentication: 6, server: 8 };

export const wget = utility({
  usage: "[OPTION]... URL...",
  summary: "Download files over HTTP, as far as the network policy allows.",
  follows: "GNU Wget 1.21",
  usageStatus: EXIT.usage,
  errorStatus: EXIT.file,
  options: OPTIONS,
  notes: `Differences:
- There is no recursion, retrying or progress meter, and the messages are shorter.
- Certificates are always verified, and a refusal by the policy is shown even with -q.`,
  rewrite: (args) => args.map((arg) => (arg === "-nv" ? "--no-verbose" : arg === "-nc" ? "--no-clobber" : arg)),
  async run(process, { options, operands }) {
    const read = async (name: Bytes): Promise<Bytes> =>
      explain(async () => (await openOperand(process, name)).readAll(), name, EXIT.file);
    const urls = [...operands, ...(options.inputFile ? ((await read(options.inputFile)).match(/\S+/g) ?? []) : [])];
    if (urls.length === 0) throw new UsageError("missing URL");
    const downloader = new Downloader(process, options, options.dataFile ? await read(options.dataFile) : options.data);
    const failures: number[] = [];
    for (const url of urls) failures.push(await downloader.fetch(url));
    await downloader.finish();
    // Of several kinds of failure, the one with the lowest code is reported.
    return failures.some(Boolean) ? Math.min(...failures.filter(Boolean)) : 0;
  },
});

class Downloader {
  readonly #process: Process;
  readonly #options: Options;
  readonly #body: Bytes | undefined;
  /** The file of -O. It is opened at the first good response, so that a failure leaves an old one as it is. */
  #document: Output | undefined;

  constructor(process: Process, options: Options, body: Bytes | undefined) {
    this.#process = process;
    this.#options = options;
    this.#body = body;
  }

  /** Gives the exit code for this URL. */
  async fetch(url: Bytes): Promise<number> {
    const process = this.#process;
    const { timeout, redirects, quiet } = this.#options;
    const { network } = process.system;
    if (!network) throw new Failure("there is no network (network.policy.allow)", EXIT.network);
    const wishes = {
      maxRedirects: redirects ? Number(redirects) : undefined,
      silenceMs: Number(timeout) * 1000 || undefined,
    };
    const transfer = await process.wait(network.begin({ ...wishes, connectTimeoutMs: wishes.silenceMs }));
    try {
      return await this.#download(transfer, parseTarget(url));
    } catch (error) {
      if (!(error instanceof NetworkError || error instanceof CurlError)) throw error;
      if (!quiet || (error instanceof NetworkError && error.option)) await process.warn(`${url}: ${error.message}`);
      if (error instanceof CurlError) return EXIT.other;
      return error.fault === "certificate"
        ? EXIT.certificate
        : error.fault === "redirects"
          ? EXIT.server
          : EXIT.network;
    } finally {
      transfer.close();
    }
  }

  async finish(): Promise<void> {
    if (this.#document) await commit(this.#document);
  }

  async #download(transfer: Transfer, target: Target): Promise<number> {
    const process = this.#process;
    const { output, prefix, noClobber, resume, spider, onError } = this.#options;
    const path = output ?? (prefix ? joinPath(prefix, fileName(target)) : fileName(target));
    const existing = path === "-" ? undefined : await process.fs.tryStat(path);
    if (existing && noClobber)
      return this.#say(`File '${path}' already there; not retrieving.`, output ? EXIT.other : 0);
    const offset = resume ? (existing?.size ?? 0) : 0;
    const response = await this.#follow(transfer, target, offset);
    const { status, reason } = response;
    if (status === 416 && offset > 0) return this.#say("The file is already fully retrieved; nothing to do.", 0);
    const failure = status < 400 ? 0 : status === 401 ? EXIT.authentication : EXIT.server;
    if (failure) await this.#say(`${showTarget(target)}: ERROR ${status}: ${reason}.`, 0);
    if (failure && !onError) return failure;
    if (spider) return this.#say("Remote file exists.", failure);

    if (prefix && output === undefined) await process.fs.mkdirAll(prefix);
    const name = existing && !resume && output === undefined ? await this.#freeName(path) : path;
    const file =
      name === "-" ? process.stdout : (this.#document ?? (await this.#open(name, status === 206 && offset > 0)));
    let size = 0;
    for (let chunk = await process.wait(response.read()); chunk !== ""; chunk = await process.wait(response.read())) {
      size += chunk.length;
      await file.write(chunk);
      await process.tick(chunk.length >> 8);
    }
    if (output === undefined) await commit(file);
    else if (name !== "-") this.#document = file;
    return this.#say(name === "-" ? `written to stdout [${size}]` : `'${name}' saved [${size}]`, failure);
  }

  #open(path: Bytes, appends: boolean): Promise<Output> {
    return explain(appends ? this.#process.openOutput(path, APPEND) : openDraft(this.#process, path), path, EXIT.file);
  }

  async #freeName(path: Bytes): Promise<Bytes> {
    for (let copy = 1; ; copy++) if (!(await this.#process.fs.tryLstat(`${path}.${copy}`))) return `${path}.${copy}`;
  }

  async #follow(transfer: Transfer, first: Target, offset: number): Promise<HttpResponse> {
    const { method, spider, showHeaders } = this.#options;
    let body = this.#body;
    for (let target = first; ; ) {
      const headers = this.#headers(target.url.origin === first.url.origin, body !== undefined, offset);
      const response = await this.#process.wait(
        transfer.send({
          ...target,
          method: method?.toUpperCase() ?? (spider ? "HEAD" : body === undefined ? "GET" : "POST"),
          headers,
          body: body === undefined ? undefined : once(body),
          bodyLength: body?.length,
          decompress: false,
          onProgress() {},
        }),
      );
      const { version, status, reason } = response;
      const lines = [`HTTP/${version} ${status} ${reason}`, ...response.headers.map((header) => header.join(": "))];
      if (showHeaders) await this.#process.printError(lines.map((line) => `  ${line}\n`).join(""));
      const location = status >= 300 && status < 400 && findHeader(response.headers, "location");
      if (!location) return response;
      target = redirectTarget(location, target);
      if (status < 307 && method === undefined) body = undefined;
    }
  }

  /** Credentials go only to the origin that they were given for. */
  #headers(isFirstOrigin: boolean, hasBody: boolean, offset: number): Header[] {
    const { header, agent, user, password = "" } = this.#options;
    const given = header.map((line): Header => [line.split(":", 1)[0], line.slice(line.indexOf(":") + 1).trim()]);
    const usual: Header[] = [
      ["User-Agent", agent ?? this.#process.system.network?.userAgent ?? "Wget/1.21.3"],
      ["Accept", "*/*"],
    ];
    if (hasBody) usual.push(["Content-Type", "application/x-www-form-urlencoded"]);
    if (offset > 0) usual.push(["Range", `bytes=${offset}-`]);
    if (user) usual.push(["Authorization", `Basic ${Buffer.from(`${user}:${password}`, "latin1").toString("base64")}`]);
    const all = [...usual.filter(([name]) => findHeader(given, name) === undefined), ...given];
    return all.filter((line) => isFirstOrigin || !isHeader(line, "authorization", "cookie", "host"));
  }

  async #say(message: Bytes, status: number): Promise<number> {
    if (!this.#options.quiet) await this.#process.printError(`${message}\n`);
    return status;
  }
}

/** The last part of the path, with the query. What would lead to another directory stays encoded. */
function fileName({ url, query }: Target): Bytes {
  const last = url.pathname.slice(url.pathname.lastIndexOf("/") + 1) || "index.html";
  const name = (last + query).replace(/%([2-9a-f][\da-f])/gi, (_, hex: string) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  return name.replaceAll("/", "%2F");
}

async function* once(data: Bytes): AsyncGenerator<Bytes> {
  yield data;
}
