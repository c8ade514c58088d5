import { type Bytes, decodeLossless, encode } from "../../base/bytes.ts";
import { startTimer } from "../../base/timers.ts";
import { describeThrown, isErrno, SystemError } from "../../kernel/errno.ts";
import type { Volume } from "./volume.ts";

const DEFAULT_TIMEOUT_MS = 20_000;

type Method = Exclude<keyof Volume, "timeoutMs">;
type Arguments<Name extends Method> = Parameters<Required<Volume>[Name]>;

/** Calls an app's volume, so that whatever it does ends as an answer or a `SystemError`. */
export class VolumeCaller {
  readonly #volume: Volume;
  readonly #pending = new Set<(error: SystemError) => void>();

  constructor(volume: Volume) {
    this.#volume = volume;
  }

  has(method: Method): boolean {
    return typeof this.#volume[method] === "function";
  }

  /** Strings among the arguments are bytes here, and reach the volume as text. The answer is not to be trusted. */
  async call<Name extends Method>(method: Name, ...args: Arguments<Name>): Promise<unknown> {
    const action = this.#volume[method];
    if (!action) throw new SystemError(this.has("writeFile") ? "EPERM" : "EROFS");
    const decoded = args.map((arg) => (typeof arg === "string" ? decodeLossless(arg) : arg));
    try {
      return await this.#inTime(method, Reflect.apply(action, this.#volume, decoded));
    } catch (error) {
      if (error instanceof SystemError) throw error;
      const { code, message = error }: { code?: unknown; message?: unknown } = Object(error);
      throw isErrno(code) ? new SystemError(code) : volumeFault(method, `failed: ${encode(describeThrown(message))}`);
    }
  }

  /** Stops waiting for the calls that are under way. */
  close(): void {
    for (const fail of this.#pending) fail(new SystemError("EIO"));
  }

  #inTime(method: Method, answer: unknown): unknown {
    if (typeof Object(answer).then !== "function") return answer;
    const { timeoutMs = DEFAULT_TIMEOUT_MS } = this.#volume;
    const late = `gave no answer in ${timeoutMs} ms`;
    return new Promise((resolve, reject) => {
      const stopWaiting = (): void => {
        clearTimeout(timer);
        this.#pending.delete(fail);
      };
      const fail = (error: SystemError): void => {
        stopWaiting();
        reject(error);
      };
      const timer = startTimer(timeoutMs, () => fail(volumeFault(method, late)));
      this.#pending.add(fail);
      Promise.resolve(answer).then(resolve, reject).then(stopWaiting);
    });
  }
}

export function volumeFault(method: Method, problem: Bytes): SystemError {
  return new SystemError("EIO", undefined, `Input/output error (the volume's ${method} ${problem})`);
}
