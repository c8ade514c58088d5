import type { Bytes } from "../../base/bytes.ts";
import { dirname, joinPath } from "../../base/path.ts";
import { systemError } from "../../kernel/errno.ts";
import { APPEND, CREATE_NEW, OVERWRITE } from "../../kernel/filesystem.ts";
import { findHeader, type HttpResponse } from "../../kernel/network.ts";
import type { Output } from "../../kernel/streams.ts";
import { commit, openDraft } from "../shared/draft.ts";
import { CurlError, EXIT } from "./errors.ts";
import { numberOf } from "./options.ts";
import type { Plan } from "./plan.ts";
import type { Target } from "./target.ts";

/** Stands for `-O`: the file is named by the server. */
export const REMOTE_NAME = Symbol("remote name");

export type OutputName = Bytes | typeof REMOTE_NAME;

/** Where a body goes. A file is not touched until there is something to put in it. */
export class Destination {
  /** Undefined for stdout. */
  path: Bytes | undefined;
  /** How much of the body is there already. */
  resumeAt = 0;
  readonly #plan: Plan;
  readonly #name: OutputName;
  #flags = OVERWRITE;
  #output: Output | undefined;
  #isCommitted = false;

  constructor(plan: Plan, name: OutputName) {
    this.#plan = plan;
    this.#name = name;
  }

  async prepare({ url }: Target): Promise<void> {
    const { process, options } = this.#plan;
    const name = this.#name === REMOTE_NAME ? lastName(url.pathname) : this.#name;
    if (name === "" && !options.headerName) throw new CurlError(EXIT.writeError, "Remote file name has no length!");
    if (name !== "-") this.#place(name);
    if (this.path && options.createDirectories) await process.fs.mkdirAll(dirname(this.path));
    if (options.continueAt !== "-") this.resumeAt = numberOf("--continue-at", options.continueAt) ?? 0;
    else if (this.path) this.resumeAt = (await process.fs.tryStat(this.path))?.size ?? 0;
    if (this.resumeAt > 0) this.#flags = APPEND;
  }

  /** With `-J`. A name that a server chose never replaces a file. */
  takeNameFrom({ headers }: HttpResponse): void {
    if (this.#name !== REMOTE_NAME || !this.#plan.options.headerName || this.#output) return;
    const match = /\bfilename=(?:"([^"]*)"|'([^']*)'|([^;]*))/i.exec(findHeader(headers, "content-disposition") ?? "");
    const name = lastName(match?.slice(1).join("") ?? "");
    if (name === "") return;
    this.#place(name);
    this.#flags = CREATE_NEW;
  }

  async write(data: Bytes): Promise<void> {
    this.#output ??= await this.#open();
    await this.#output.write(data);
    await this.#output.flush();
  }

  async complete({ headers }: HttpResponse): Promise<void> {
    const { process, options } = this.#plan;
    await this.write("");
    await this.#commit();
    const modified = Date.parse(findHeader(headers, "last-modified") ?? "");
    if (this.path && options.remoteTime && modified >= 0) await process.fs.setTimes(this.path, modified, modified);
  }

  async close(failed: boolean): Promise<void> {
    const { process, options } = this.#plan;
    if (this.path === undefined || !this.#output) return;
    await this.#commit().catch(systemError);
    const isUnwanted = failed && options.removeOnError && (await process.fs.tryLstat(this.path))?.kind === "file";
    if (isUnwanted) await process.fs.unlink(this.path).catch(systemError);
  }

  async #commit(): Promise<void> {
    if (this.path === undefined || !this.#output || this.#isCommitted) return;
    this.#isCommitted = true;
    await commit(this.#output);
  }

  #place(name: Bytes): void {
    this.path = joinPath(this.#plan.options.outputDirectory ?? "", name);
  }

  async #open(): Promise<Output> {
    const { process, reporter } = this.#plan;
    if (this.path === undefined) return process.stdout;
    try {
      return await openDraft(process, this.path, this.#flags);
    } catch (caught) {
      await reporter.warn(`Failed to open the file ${this.path}: ${systemError(caught).message}`);
      throw caught;
    }
  }
}

function lastName(path: Bytes): Bytes {
  return path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
}
