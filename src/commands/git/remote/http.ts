// Git's smart HTTP protocol, version 0: see gitprotocol-http(5) and gitprotocol-pack(5).

import { type Bytes, decode, encode, toBuffer } from "../../../base/bytes.ts";
import { findHeader, type Header, NetworkError } from "../../../kernel/network.ts";
import { fatal, unsupported } from "../errors.ts";
import { tipsOf } from "../history/revisions.ts";
import { walk } from "../history/walk.ts";
import type { Repository } from "../repository.ts";
import { isOid, NO_OID, type Oid } from "../store/model.ts";
import { cut, trimEnd } from "../text.ts";
import type { Boundary, Source } from "./source.ts";

const SERVICE = "git-upload-pack";
const WANTED_CAPABILITIES = ["side-band-64k", "ofs-delta", "no-progress", "include-tag"];
/** It names this many of our latest commits, besides the tips, in one round. */
const MOST_HAVES = 256;
const FLUSH = "0000";

/** A URL for messages, without the name and password in it. */
export function withoutCredentials(url: Bytes): Bytes {
  return url.replace(/^(\w+:\/\/)[^/]*@/, "$1");
}

function packet(text: Bytes): Bytes {
  return `${(text.length + 5).toString(16).padStart(4, "0")}${text}\n`;
}

function* packets(data: Bytes): Generator<Bytes> {
  for (let at = 0; at < data.length; ) {
    const size = /^[0-9a-f]{4}$/.test(data.slice(at, at + 4)) ? Number.parseInt(data.slice(at, at + 4), 16) : -1;
    if (size < 0 || at + size > data.length)
      throw fatal("protocol error: the server's reply is malformed or cut short");
    if (data.startsWith("ERR ", at + 4)) throw fatal(`remote error: ${trimEnd(data.slice(at + 8, at + size))}`);
    if (size > 4) yield data.slice(at + 4, at + size);
    at += Math.max(size, 4);
  }
}

class HttpSource implements Source {
  readonly refs = new Map<Bytes, Oid>();
  head: Bytes | undefined;
  readonly #repo: Repository;
  readonly #origin: string;
  /** They go only to the origin that was named, wherever it redirects to. */
  readonly #credentials: Header[];
  #base: string;
  #capabilities: Bytes[] = [];

  constructor(repo: Repository, address: Bytes) {
    if (!URL.canParse(decode(address)))
      throw fatal(`unable to access '${withoutCredentials(address)}': the URL is malformed`);
    const url = new URL(decode(address));
    const login = `${url.username}:${url.password}`.replace(/%(\w\w)/g, (_, hex: string) =>
      String.fromCharCode(Number.parseInt(hex, 16)),
    );
    this.#repo = repo;
    this.#origin = url.origin;
    this.#base = url.origin + url.pathname.replace(/\/?$/, "/");
    this.#credentials = repo.config
      .all("http.extraheader")
      .map((line) => [cut(line, ":")[0], cut(line, ":")[1]?.trim() ?? ""]);
    if (login !== ":") this.#credentials.push(["Authorization", `Basic ${toBuffer(login).toString("base64")}`]);
  }

  async #request(path: string, body?: Bytes): Promise<Bytes> {
    const { process } = this.#repo;
    const { network } = process.system;
    const refuse = (reason: Bytes): unknown => fatal(`unable to access '${encode(this.#base)}': ${reason}`);
    if (!network) throw refuse("there is no network, as no URL is allowed (network.policy.allow)");
    const transfer = await process.wait(network.begin({}));
    try {
      for (let url = new URL(this.#base + path); ; ) {
        const headers: Header[] = [
          ["User-Agent", network.userAgent ?? "git/2.39.5"],
          ["Accept", "*/*"],
          ...(url.origin === this.#origin ? this.#credentials : []),
        ];
        if (body) headers.push(["Content-Type", `application/x-${SERVICE}-request`]);
        const content = {
          method: body ? "POST" : "GET",
          body: body ? once(body) : undefined,
          bodyLength: body?.length,
        };
        const response = await process.wait(
          transfer.send({ url, query: url.search, headers, ...content, decompress: true, onProgress() {} }),
        );
        const location = findHeader(response.headers, "Location");
        if (!body && location && response.status >= 300 && response.status < 400 && URL.canParse(location, url.href)) {
          url = new URL(location, url);
          this.#base = url.origin + url.pathname.replace(/info\/refs$/, "");
          continue;
        }
        if (response.status === 401) throw fatal(`Authentication failed for '${encode(this.#base)}'`);
        if (response.status === 404) throw fatal(`repository '${encode(this.#base)}' not found`);
        if (response.status !== 200) throw refuse(`The requested URL returned error: ${response.status}`);
        if (!findHeader(response.headers, "Content-Type")?.startsWith(`application/x-${SERVICE}-`))
          throw unsupported("a server without the smart HTTP protocol");
        for (let data = ""; ; ) {
          const chunk = await process.wait(response.read());
          if (chunk === "") return data;
          process.hold(chunk.length);
          data += chunk;
          await process.tick(chunk.length >> 8);
        }
      }
    } catch (error) {
      throw error instanceof NetworkError ? refuse(error.message) : error;
    } finally {
      transfer.close();
    }
  }

  async discover(): Promise<this> {
    for (const text of packets(await this.#request(`info/refs?service=${SERVICE}`))) {
      const [line, capabilities] = cut(trimEnd(text), "\0");
      if (capabilities) this.#capabilities = capabilities.split(" ");
      const [oid, name] = cut(line, " ");
      if (name && isOid(oid) && oid !== NO_OID) this.refs.set(name, oid);
      await this.#repo.process.tick();
    }
    if (this.#capabilities.includes("object-format=sha256")) throw unsupported("a SHA-256 repository");
    this.head = this.#capabilities.find((word) => word.startsWith("symref=HEAD:"))?.slice("symref=HEAD:".length);
    return this;
  }

  async fetch(into: Repository, wants: readonly Oid[], depth: number | undefined): Promise<Boundary> {
    if (!this.#capabilities.includes("side-band-64k")) throw unsupported("a server without side-band-64k");
    const capabilities = WANTED_CAPABILITIES.filter((word) => this.#capabilities.includes(word)).join(" ");
    const tips = await tipsOf(into);
    const haves = new Set(tips);
    for await (const { oid } of walk(into.objects, tips)) if (haves.add(oid).size > tips.length + MOST_HAVES) break;
    const request = [
      ...wants.map((oid, at) => packet(`want ${oid}${at === 0 ? ` ${capabilities}` : ""}`)),
      ...[...(await into.objects.sources()).shallow].map((oid) => packet(`shallow ${oid}`)),
      depth ? packet(`deepen ${depth}`) : "",
      FLUSH,
      ...[...haves].map((oid) => packet(`have ${oid}`)),
      packet("done"),
    ];
    const boundary: Boundary = { shallow: [], unshallow: [] };
    let pack = "";
    for (const text of packets(await this.#request(SERVICE, request.join("")))) {
      const [, kind, oid] = /^(shallow|unshallow) ([0-9a-f]{40})/.exec(text) ?? [];
      if (kind) boundary[kind as keyof Boundary].push(oid);
      else if (text[0] === "\x01") pack += text.slice(1);
      else if (text[0] === "\x03") throw fatal(`remote error: ${trimEnd(text.slice(1))}`);
      await into.process.tick(text.length >> 8);
    }
    await into.objects.addPack(pack);
    return boundary;
  }
}

async function* once(data: Bytes): AsyncGenerator<Bytes> {
  yield data;
}

export function httpSource(repo: Repository, url: Bytes): Promise<Source> {
  return new HttpSource(repo, url).discover();
}
