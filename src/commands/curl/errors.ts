import type { Bytes } from "../../base/bytes.ts";
import { SystemError } from "../../kernel/errno.ts";
import { NetworkError, type NetworkFault } from "../../kernel/network.ts";

/** curl's exit codes. */
export const EXIT = {
  protocol: 1,
  usage: 2,
  malformedUrl: 3,
  unresolved: 6,
  unreachable: 7,
  httpError: 22,
  writeError: 23,
  readError: 26,
  timeout: 28,
  rangeError: 33,
  certificate: 60,
  cannotRewind: 65,
} as const;

const FAULT_CODES: Readonly<Record<NetworkFault, number>> = {
  refused: EXIT.unreachable,
  unresolved: EXIT.unresolved,
  unreachable: EXIT.unreachable,
  timeout: EXIT.timeout,
  "not-http": EXIT.protocol,
  "bad-reply": 8,
  truncated: 18,
  handshake: 35,
  "bad-request": 43,
  redirects: 47,
  "no-reply": 52,
  reset: 56,
  certificate: EXIT.certificate,
  "bad-encoding": 61,
  oversize: 63,
};

/** Ends one transfer. */
export class CurlError {
  readonly code: number;
  readonly message: Bytes;
  /** The session refused or limited it. That is said even under `-s`, and is not tried again unless it is a timeout. */
  readonly imposed: boolean;

  constructor(code: number, message: Bytes, imposed = false) {
    this.code = code;
    this.message = message;
    this.imposed = imposed;
  }
}

/** A command line that cannot be acted on. */
export class BadUsage {
  readonly message: Bytes;
  readonly code: number;

  constructor(message: Bytes, code: number = EXIT.usage) {
    this.message = message;
    this.code = code;
  }
}

export function refusal(reason: Bytes): CurlError {
  return new CurlError(EXIT.unreachable, `Refused: ${reason}`, true);
}

/** For `catch` blocks: throws on whatever is not a failure of the transfer. */
export function curlError(caught: unknown): CurlError {
  if (caught instanceof CurlError) return caught;
  if (caught instanceof SystemError) return new CurlError(EXIT.writeError, "Failure writing output to destination");
  if (!(caught instanceof NetworkError)) throw caught;
  return new CurlError(FAULT_CODES[caught.fault], caught.message, caught.option !== undefined);
}
