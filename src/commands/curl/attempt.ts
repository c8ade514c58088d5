import type { Bytes } from "../../base/bytes.ts";
import { basename } from "../../base/path.ts";
import {
  type Endpoint,
  findHeader,
  type HttpResponse,
  isHeader,
  type Progress,
  type Transfer,
} from "../../kernel/network.ts";
import { type Body, fileBody } from "./body.ts";
import { Destination, type OutputName } from "./destination.ts";
import { BadUsage, CurlError, curlError, EXIT, refusal } from "./errors.ts";
import { formatHead, type Hop, headersFor } from "./headers.ts";
import type { Plan } from "./plan.ts";
import { checkProtocol, parseTarget, redirectTarget, showTarget, type Target, urlEncode, withQuery } from "./target.ts";

/** One URL of the command line, with what was paired with it. */
export interface Task {
  readonly url: Bytes;
  readonly index: number;
  readonly output: OutputName;
  readonly upload: Bytes | undefined;
}

type Moment = Progress["stage"] | "redirected" | "answered" | "ended";

/** One try at a URL, through its redirects. Its fields are the record that `-w` reports. */
export class Attempt {
  readonly task: Task;
  readonly destination: Destination;
  /** Seconds from the start. */
  readonly times = new Map<Moment, number>();
  readonly sizes = { request: 0, header: 0, upload: 0 };
  hop: Hop | undefined;
  response: HttpResponse | undefined;
  /** Where a redirect that was not followed leads. */
  pending: Target | undefined;
  connection: { readonly local: Endpoint; readonly remote: Endpoint } | undefined;
  connects = 0;
  redirects = 0;
  error: CurlError | undefined;
  readonly #plan: Plan;
  readonly #started = performance.now();

  constructor(plan: Plan, task: Task) {
    this.#plan = plan;
    this.task = task;
    this.destination = new Destination(plan, task.output);
  }

  async run(): Promise<void> {
    const { process, wishes, reporter } = this.#plan;
    let transfer: Transfer | undefined;
    try {
      const first = await this.#firstHop();
      this.hop = first;
      await this.destination.prepare(first.target);
      const { network } = process.system;
      if (!network) throw refusal("there is no network, as no URL is allowed (network.policy.allow)");
      transfer = await process.wait(network.begin(wishes));
      await this.#receive(await this.#follow(transfer, first));
    } catch (caught) {
      this.error = curlError(caught);
    } finally {
      transfer?.close();
    }
    this.#mark("ended");
    await this.destination.close(this.error !== undefined);
    await reporter.flush();
  }

  async #firstHop(): Promise<Hop> {
    const { process, options, query } = this.#plan;
    const { upload, url } = this.task;
    const target = withQuery(parseTarget(url), query);
    let { body } = this.#plan;
    if (upload) {
      const isStdin = upload === "-" || upload === ".";
      body = await fileBody(process, isStdin ? "-" : upload);
      if (!body) throw new BadUsage(`Can't open '${upload}'`, EXIT.readError);
      if (!isStdin && target.url.pathname.endsWith("/")) target.url.pathname += urlEncode(basename(upload));
    }
    const method = options.method ?? (options.head ? "HEAD" : upload ? "PUT" : body ? "POST" : "GET");
    return { target, method, body, referer: options.referer?.replace(/;auto$/, ""), trusted: true };
  }

  async #follow(transfer: Transfer, first: Hop): Promise<HttpResponse> {
    const { options } = this.#plan;
    for (let hop = first; ; ) {
      const response = await this.#request(transfer, hop);
      const location = response.status >= 300 && response.status < 400 && findHeader(response.headers, "location");
      if (!location || (!options.location && !URL.canParse(location, hop.target.url.href))) return response;
      this.pending = redirectTarget(location, hop.target);
      if (!options.location) return response;
      checkProtocol(this.pending, options.redirectProtocols);
      this.#mark("redirected");
      this.#plan.reporter.trace("*", `Issue another request to this URL: '${showTarget(this.pending)}'\n`);
      const keepsBody = this.#keepsBody(response.status);
      hop = {
        target: this.pending,
        method: keepsBody || options.head ? hop.method : (options.method ?? "GET"),
        body: keepsBody ? hop.body : undefined,
        referer: options.referer?.endsWith(";auto")
          ? hop.target.url.origin + hop.target.url.pathname + hop.target.query
          : hop.referer,
        trusted: this.pending.url.origin === first.target.url.origin,
      };
    }
  }

  #keepsBody(status: number): boolean {
    if (status !== 301 && status !== 302 && status !== 303) return true;
    return this.task.upload ? status !== 303 : this.#plan.options[`post${status}`];
  }

  async #request(transfer: Transfer, hop: Hop): Promise<HttpResponse> {
    const { process, options } = this.#plan;
    checkProtocol(hop.target, options.protocols);
    const headers = headersFor(this.#plan, hop, this.destination.resumeAt);
    const isChunked = findHeader(headers, "transfer-encoding")?.toLowerCase() === "chunked";
    const sent = transfer.send({
      ...hop.target,
      method: hop.method,
      headers,
      body: hop.body && this.#counted(hop.body.read()),
      bodyLength: isChunked ? undefined : hop.body?.length,
      decompress: options.compressed,
      onProgress: (progress) => this.#note(progress, hop),
    });
    const response = await process.wait(sent);
    this.#mark("answered");
    this.response = response;
    await this.#takeHead(response, hop);
    return response;
  }

  async *#counted(chunks: ReturnType<Body["read"]>): AsyncGenerator<Bytes> {
    this.sizes.upload = 0;
    for await (const chunk of chunks) {
      this.sizes.upload += chunk.length;
      yield chunk;
    }
  }

  #note(progress: Progress, hop: Hop): void {
    const { reporter } = this.#plan;
    const { url, query } = hop.target;
    this.#mark(progress.stage);
    if (progress.stage === "connected") {
      if (hop !== this.hop) this.redirects++;
      this.hop = hop;
      this.pending = undefined;
      this.connection = progress;
      this.connects++;
      reporter.trace("*", `Connected to ${url.hostname} (${progress.remote.address}) port ${progress.remote.port}\n`);
    } else if (progress.stage === "secured") {
      reporter.trace("*", "SSL certificate verify ok.\n");
    } else if (progress.stage === "sending") {
      const head = formatHead(`${hop.method} ${url.pathname}${query} HTTP/1.1`, progress.headers);
      this.sizes.request += head.length;
      reporter.trace(">", head);
    }
  }

  async #takeHead(response: HttpResponse, { target }: Hop): Promise<void> {
    const { options, reporter, jar, headerDump } = this.#plan;
    const head = formatHead(`HTTP/${response.version} ${response.status} ${response.reason}`, response.headers);
    this.sizes.header += head.length;
    reporter.trace("<", head);
    await reporter.flush();
    for (const header of response.headers) if (isHeader(header, "set-cookie")) jar?.receive(header[1], target.url);
    await headerDump?.write(head);
    await headerDump?.flush();
    this.destination.takeNameFrom(response);
    if (options.include || options.head) await this.destination.write(head);
  }

  async #receive(response: HttpResponse): Promise<void> {
    const { process, options } = this.#plan;
    const { status } = response;
    const isResumed = this.destination.resumeAt > 0;
    if (isResumed && status === 416) return;
    const failure = new CurlError(EXIT.httpError, `The requested URL returned error: ${status}`);
    if (status >= 400 && options.fail) throw failure;
    if (isResumed && status !== 206)
      throw new CurlError(EXIT.rangeError, "HTTP server doesn't seem to support byte ranges. Cannot resume.");
    while (!options.head) {
      const chunk = await process.wait(response.read());
      if (chunk === "") break;
      await this.destination.write(chunk);
    }
    await this.destination.complete(response);
    if (status >= 400 && options.failWithBody) throw failure;
  }

  #mark(moment: Moment): void {
    this.times.set(moment, (performance.now() - this.#started) / 1000);
  }
}
