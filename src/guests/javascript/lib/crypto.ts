import { Buffer, bytesOf, decoded, wrap } from "./buffer.ts";
import { coded, lacking, wrongType } from "./errors.ts";
import { call, request } from "./host.ts";
import { withCallback } from "./loop.ts";
import { stream } from "./streams.ts";

const nameOf = (algorithm: string): string => algorithm.toLowerCase().replace(/^sha-/, "sha");

class Hash extends stream.Transform {
  readonly #parts: Buffer[] = [];
  readonly #compute: (data: Buffer) => ArrayBuffer;
  #isDone = false;

  constructor(compute: (data: Buffer) => ArrayBuffer) {
    super();
    this.#compute = compute;
    // An unknown algorithm is refused at once.
    compute(Buffer.alloc(0));
  }

  update(data: unknown, encoding?: string): this {
    if (this.#isDone) throw coded(new Error("Digest already called"), "ERR_CRYPTO_HASH_FINALIZED");
    if (typeof data !== "string" && !ArrayBuffer.isView(data))
      throw wrongType("data", "of type string or an instance of Buffer, TypedArray, or DataView", data);
    this.#parts.push(typeof data === "string" ? bytesOf(data, encoding) : Buffer.from(bytesOf(data)));
    return this;
  }

  digest(encoding?: string): Buffer | string {
    this.#isDone = true;
    return decoded(wrap(this.#compute(Buffer.concat(this.#parts))), encoding);
  }

  override _transform(chunk: Buffer, _: string, done: () => void): void {
    this.update(chunk);
    done();
  }

  override _flush(done: (error: null, data: unknown) => void): void {
    done(null, this.digest());
  }
}

function getRandomValues<T extends ArrayBufferView>(target: T): T {
  const bytes = bytesOf(target);
  for (let at = 0; at < bytes.length; ) {
    const part = wrap(request("random", [bytes.length - at]));
    bytes.set(part, at);
    at += part.length;
  }
  return target;
}

const randomBytes = (size: number): Buffer => getRandomValues(Buffer.alloc(size));

function randomUUID(): string {
  const bytes = randomBytes(16);
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return bytes.toString("hex").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

function randomInt(first: number, second?: number): number {
  const [least, range] = second === undefined ? [0, first] : [first, second - first];
  if (!(range > 0 && range <= 2 ** 48))
    throw coded(new RangeError('The value of "max" is out of range.'), "ERR_OUT_OF_RANGE");
  for (;;) {
    const value = randomBytes(6).readUIntBE(0, 6);
    if (value < 2 ** 48 - (2 ** 48 % range)) return least + (value % range);
  }
}

/** The engine's own generator would start every run from the same state. This one is sfc32, seeded on first use. */
let state: Int32Array | undefined;
function next(words: Int32Array): number {
  const result = (words[0] + words[1] + words[3]++) | 0;
  words[0] = words[1] ^ (words[1] >>> 9);
  words[1] = words[2] + (words[2] << 3);
  words[2] = ((words[2] << 21) | (words[2] >>> 11)) + result;
  return result;
}
Math.random = function random() {
  state ??= getRandomValues(new Int32Array(4));
  return ((next(state) >>> 5) * 2 ** 26 + (next(state) >>> 6)) / 2 ** 53;
};

const createHash = (algorithm: string) => new Hash((data) => request("hash", [nameOf(algorithm)], data));
const pbkdf2Sync = (password: unknown, salt: unknown, rounds: number, size: number, algorithm: string) =>
  wrap(request("pbkdf2", [nameOf(algorithm), bytesOf(salt).toString("hex"), rounds, size], bytesOf(password)));

const subtle = {
  ...lacking({}, "crypto.subtle.", "encrypt decrypt sign verify importKey generateKey deriveKey deriveBits"),
  digest: async (algorithm: string | { name: string }, data: unknown) =>
    request("hash", [nameOf(typeof algorithm === "string" ? algorithm : algorithm.name)], bytesOf(data)),
};

const ABSENT =
  "createCipheriv createDecipheriv createSign createVerify createPublicKey createPrivateKey generateKeyPair generateKeyPairSync scrypt scryptSync sign verify";

export const crypto = {
  ...lacking({}, "crypto.", ABSENT),
  ...{ createHash, pbkdf2Sync, randomInt, randomUUID, getRandomValues, subtle, randomFillSync: getRandomValues },
  webcrypto: { subtle, randomUUID, getRandomValues },
  pbkdf2: withCallback(pbkdf2Sync),
  getHashes: () => call("hashes"),
  hash: (algorithm: string, data: unknown, encoding = "hex") => createHash(algorithm).update(data).digest(encoding),
  createHmac: (algorithm: string, key: unknown) =>
    new Hash((data) => request("hmac", [nameOf(algorithm), bytesOf(key).toString("hex")], data)),
  randomBytes: (size: number, done?: unknown) => (done ? withCallback(randomBytes)(size, done) : randomBytes(size)),
  timingSafeEqual(a: Uint8Array, b: Uint8Array): boolean {
    if (a.length !== b.length)
      throw coded(
        new RangeError("Input buffers must have the same byte length"),
        "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH",
      );
    return a.reduce((difference, byte, index) => difference | (byte ^ b[index]), 0) === 0;
  },
};
