import assert from "assert/build/assert.js";
import { deflateSync, gunzipSync, gzipSync, inflateSync, unzlibSync, zlibSync } from "fflate";
import path from "path-browserify";
import { StringDecoder } from "string_decoder/lib/string_decoder.js";
import { Buffer, bytesOf } from "./buffer.ts";
import { childProcess } from "./child-process.ts";
import { Console } from "./console.ts";
import { crypto } from "./crypto.ts";
import { coded, lacking } from "./errors.ts";
import { events } from "./events.ts";
import { fs, promises } from "./fs.ts";
import { call } from "./host.ts";
import { timerFunctions, withCallback } from "./loop.ts";
import { elapsed, process } from "./process.ts";
import { readline } from "./readline.ts";
import { consumers, readerOf, standardOutput, stream } from "./streams.ts";
import { test } from "./test-runner.ts";
import { asTerminalInput, asTerminalOutput, isatty } from "./tty.ts";
import { queries, url } from "./url.ts";
import { util } from "./util.ts";
import { vm } from "./vm.ts";

export const standard = {
  stdin: asTerminalInput(readerOf(0)),
  stdout: asTerminalOutput(standardOutput(1), 1),
  stderr: asTerminalOutput(standardOutput(2), 2),
};
Object.assign(process, standard);
Object.assign(globalThis.console, Console(standard));
Object.assign(globalThis, { crypto: crypto.webcrypto });

const os = {
  EOL: "\n",
  devNull: "/dev/null",
  platform: () => process.platform,
  arch: () => process.arch,
  type: () => "Linux",
  release: () => "0.0.0",
  endianness: () => "LE",
  hostname: () => call("identity").hostname,
  homedir: () => process.env.HOME ?? "/",
  tmpdir: () => process.env.TMPDIR ?? "/tmp",
  uptime: () => elapsed() / 1000,
  loadavg: () => [0, 0, 0],
  totalmem: () => call("memory").limit,
  freemem: () => call("memory").limit - call("memory").used,
  availableParallelism: () => 1,
  cpus: () => [{ model: "sandbox", speed: 0, times: { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 } }],
  networkInterfaces: () => ({}),
  userInfo() {
    const { uid, gid, user } = call("identity");
    return { uid, gid, username: user, homedir: os.homedir(), shell: "/bin/bash" };
  },
};

const timerPromises = {
  setTimeout: (ms?: number, value?: unknown, { signal }: { signal?: AbortSignal } = {}) =>
    new Promise((resolve, reject) => {
      const timer = setTimeout(resolve, ms, value);
      const abort = (): void => {
        clearTimeout(timer);
        reject(coded(Object.assign(new Error("The operation was aborted"), { name: "AbortError" }), "ABORT_ERR"));
      };
      if (signal?.aborted) abort();
      signal?.addEventListener("abort", abort);
    }),
  setImmediate: (value?: unknown) => new Promise((resolve) => timerFunctions.setImmediate(resolve, value)),
  async *setInterval(ms?: number, value?: unknown): AsyncGenerator<unknown> {
    for (;;) yield await timerPromises.setTimeout(ms, value);
  },
};
Reflect.set(setTimeout, util.promisify.custom, timerPromises.setTimeout);

const zlib: Record<string, unknown> = lacking(
  {},
  "zlib.",
  "brotliCompress brotliCompressSync brotliDecompress brotliDecompressSync",
);
const CODECS = {
  gzip: (data: Uint8Array) => gzipSync(data, { mtime: 0 }),
  gunzip: gunzipSync,
  deflate: zlibSync,
  inflate: unzlibSync,
  deflateRaw: deflateSync,
  inflateRaw: inflateSync,
};
for (const [name, codec] of Object.entries(CODECS)) {
  const convert = (data: unknown): Buffer => bytesOf(codec(bytesOf(data)));
  zlib[`${name}Sync`] = convert;
  zlib[name] = withCallback(convert);
  zlib[`create${name[0].toUpperCase()}${name.slice(1)}`] = () => {
    const chunks: Buffer[] = [];
    return new stream.Transform({
      transform: (chunk, _, done) => done(void chunks.push(chunk)),
      flush: (done) => withCallback(convert)(Buffer.concat(chunks), done),
    });
  };
}

Object.assign(util, {
  isDeepStrictEqual(a: unknown, b: unknown): boolean {
    try {
      assert.deepStrictEqual(a, b, "");
      return true;
    } catch {
      return false;
    }
  },
});
Object.assign(path, { posix: path });

export const BUILTINS: Record<string, object> = {
  ...{ assert, crypto, events, fs, os, path, process, readline, stream, test, url, util, vm, zlib },
  "assert/strict": assert.strict,
  buffer: { Buffer, atob, btoa },
  child_process: childProcess,
  console: globalThis.console,
  "fs/promises": promises,
  "path/posix": path,
  perf_hooks: { performance },
  querystring: queries,
  "readline/promises": readline,
  "stream/consumers": consumers,
  "stream/promises": stream.promises,
  string_decoder: { StringDecoder },
  timers: timerFunctions,
  "timers/promises": timerPromises,
  tty: { isatty },
  "util/types": util.types,
  // Packages load these and often never use them, so it is a use that fails.
  http: lacking({}, "http.", "createServer request get Agent Server"),
  https: lacking({}, "https.", "createServer request get Agent Server"),
  net: lacking({}, "net.", "createServer createConnection connect Socket Server"),
  worker_threads: lacking({ isMainThread: true }, "worker_threads.", "Worker MessageChannel"),
};

export const ABSENT_MODULES =
  "async_hooks cluster dgram diagnostics_channel dns domain http2 inspector punycode repl stream/web tls v8 wasi".split(
    " ",
  );
