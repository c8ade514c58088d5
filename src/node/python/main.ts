import { readSync, writeSync } from "node:fs";
import type { Reply, Request, Start } from "../../guests/bridge/protocol.ts";
import { Interpreter } from "../../guests/python/wasm/interpreter.ts";
import { Library } from "../../guests/python/wasm/library.ts";
import { restore, runMain } from "../../guests/python/wasm/snapshot.ts";
import { HEADER_SIZE, parseFromApp, toFrame } from "./frames.ts";
import { readImage } from "./image.ts";
import { dieWithParent, dropGlobals } from "./self-confinement.ts";

// The program of Python's process. It serves one run after another, and talks to the app on stdin and stdout.

const { exit, argv } = process;

function readExactly(size: number): Buffer {
  const buffer = Buffer.allocUnsafe(size);
  for (let done = 0; done < size; ) done += readSync(0, buffer, done, size - done, null) || exit(0);
  return buffer;
}

function receive(): Start | Reply {
  return parseFromApp(readExactly(readExactly(HEADER_SIZE).readUInt32LE()));
}

function exchange(request: Request): Reply {
  const frame = toFrame(request);
  for (let done = 0; done < frame.length; ) done += writeSync(1, frame, done);
  return request.name === "exit" ? {} : (receive() as Reply);
}

dieWithParent();
const { module, archive, snapshot } = readImage(argv[2]);
const library = new Library(archive);
dropGlobals();
// Each failed system call is an error object, and nobody reads its stack.
Error.stackTraceLimit = 0;

for (let python = new Interpreter(module, library); ; ) {
  restore(python, snapshot);
  const isSound = runMain(python, snapshot, exchange, receive() as Start);
  if (!isSound || !python.isReusable) python = new Interpreter(module, library);
}
