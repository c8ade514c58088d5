import type { SystemCalls } from "../../bridge/system-calls.ts";
import type { SERVICES } from "../wasm/services.ts";

// This folder runs inside QuickJS, and builds Node's globals and modules there. It is no more trusted than a script.

/** The engine's ways out: see wasm/engine.ts. */
declare const natives: [
  request: (name: string, args: string, data?: ArrayBufferLike) => string | ArrayBuffer,
  evaluate: (code: string, filename: string, ...isModule: true[]) => unknown,
  check: (code: string, filename: string, ...isModule: true[]) => unknown,
  runJobs: () => void,
  promiseState: (promise: object) => string,
  promiseResult: (promise: object) => unknown,
];

const [send, evaluate, check, runJobs, promiseState, promiseResult] = natives;
const { parse, stringify } = JSON;

export { check, evaluate, promiseResult, promiseState, runJobs };

type Calls = SystemCalls &
  typeof SERVICES & {
    print(text: string): void;
    zone(name: string | undefined): void;
    signals(): string[];
    exit(status: number): never;
  };
type Result<Name extends keyof Calls> = Awaited<ReturnType<Calls[Name]>>;

/** Makes a system call, or asks for a service. A result that is data comes as an `ArrayBuffer`. */
export function request<T>(name: keyof Calls, args: unknown[], data?: Uint8Array): T {
  const json = stringify(args);
  const reply = data ? send(name, json, ownBuffer(data)) : send(name, json);
  if (typeof reply !== "string") return reply as T;
  if (reply[0] === "=") return reply.slice(1) as T;
  const { value, error } = parse(reply);
  if (!error) return value;
  const Kind = error.name === "RangeError" ? RangeError : error.name === "TypeError" ? TypeError : Error;
  throw Object.assign(new Kind(error.message), error.code && { code: error.code });
}

export function call<Name extends keyof Calls>(name: Name, ...args: Parameters<Calls[Name]>): Result<Name> {
  return request(name, args);
}

function ownBuffer({ buffer, byteOffset, byteLength }: Uint8Array): ArrayBufferLike {
  return byteLength === buffer.byteLength ? buffer : buffer.slice(byteOffset, byteOffset + byteLength);
}
