import { Buffer } from "#runtime/buffer";
import { type Bytes, encode } from "../../../base/bytes.ts";
import type { Start } from "../../bridge/protocol.ts";
import type { BlockingExchange } from "../../emscripten/kernel.ts";
import { Exit, type Interpreter } from "./interpreter.ts";
import { LIBRARY } from "./library.ts";

// Starting CPython takes seconds, so the build starts it once and saves its memory. Each run begins from a copy.

export interface Snapshot {
  /** The memory below the stack, and then the used part of that above it. */
  readonly memory: Uint8Array;
  readonly addresses: Addresses;
}

export interface Addresses {
  /** The Python functions `_sandbox.startup.start` and `_sandbox.errors.new_os_error`. */
  readonly start: number;
  readonly osErrorMaker: number;
  /** In `PyConfig`: the length of `argv`, `argv[0]`, and `run_command`, which `run_module` and `run_filename` follow. */
  readonly argumentCount: number;
  readonly firstArgument: number;
  readonly runCommand: number;
}

const METH_O = 8;
/** Where `tp_vectorcall` lies in a `PyTypeObject`. */
const TP_VECTORCALL = 200;
const CONFIG_SIZE = 512;
const MARKS = { command: "\x01", argument: "\x02" };
const MAIN_KINDS = ["command", "module", "file"];
const CRASH_STATUS = 134;

const NUMBERS = { isolated: 0, safe_path: 0, site_import: 0, user_site_directory: 1, install_signal_handlers: 1 };
const STRINGS = { home: "/usr", executable: "/usr/bin/python3", program_name: "python3", run_command: MARKS.command };
const LISTS = { module_search_paths: LIBRARY, orig_argv: "python3", argv: MARKS.argument };

/** Starts CPython the slow way, and runs `code` in it. */
export function boot(python: Interpreter, exchange: BlockingExchange, code: Bytes): void {
  const { c, heap } = python;
  const text = (value: Bytes): number => heap.newString(value);
  python.connect(exchange, { argv: [], env: [], cwd: "/" });
  c.__wasm_call_ctors();
  const config = c.PyInitConfig_Create();
  for (const [name, value] of Object.entries({ ...NUMBERS, utf8_mode: 1 }))
    c.PyInitConfig_SetInt(config, text(name), BigInt(value));
  for (const [name, value] of Object.entries(STRINGS)) c.PyInitConfig_SetStr(config, text(name), text(value));
  for (const [name, value] of Object.entries(LISTS))
    c.PyInitConfig_SetStrList(config, text(name), 1, heap.newInts(text(value)));
  if (c.Py_InitializeFromInitConfig(config) !== 0) throw new Error("Python did not start");
  const method = heap.newInts(text("kernel_call"), python.planted.kernelCall, METH_O, 0);
  c.PySys_SetObject(text("_kernel_call"), c.PyCMethod_New(method, 0, 0, 0));
  if (c.PyRun_SimpleStringFlags(text(code), 0) !== 0) throw new Error("Python failed as it started");
}

export function takeSnapshot(python: Interpreter, exchange: BlockingExchange): Snapshot {
  const { c, heap } = python;
  boot(python, exchange, "__import__('_sandbox.preload')");
  const find = (module: Bytes, name: Bytes): number =>
    c.PyImport_ImportModuleAttrString(heap.newString(module), heap.newString(name));
  const fields = Array.from({ length: CONFIG_SIZE / 4 }, (_, index) => c._Py_GetConfig() + 4 * index);
  const firstArgument = slotOf(
    python,
    MARKS.argument,
    fields.map((field) => heap.int(field)),
  );
  const addresses = {
    start: find("_sandbox.startup", "start"),
    osErrorMaker: find("_sandbox.errors", "new_os_error"),
    runCommand: slotOf(python, MARKS.command, fields),
    firstArgument,
    argumentCount: fields[fields.findIndex((field) => heap.int(field) === firstArgument) - 1],
  };
  heap.setInts(heap.int(c.PyExc_OSError.value) + TP_VECTORCALL, python.planted.newOSError);
  heap.setInts(c.Py_EMSCRIPTEN_SIGNAL_HANDLING.value, 1);
  const parts = [heap.bytes.subarray(0, c.__stack_low.value), heap.bytes.subarray(c.__stack_high.value, c.sbrk(0))];
  return { memory: Buffer.concat(parts), addresses };
}

/** `PyConfig` has no way to set what to run once Python has started, so its fields are found by what they hold. */
function slotOf({ heap }: Interpreter, mark: Bytes, candidates: readonly number[]): number {
  const isHeap = (at: number): boolean => at > 0 && at + 8 < heap.bytes.length;
  const slot = candidates.find(
    (at) => isHeap(at) && isHeap(heap.int(at)) && heap.long(heap.int(at)) === mark.charCodeAt(0),
  );
  if (slot === undefined) throw new Error("PyConfig is not laid out as expected");
  return slot;
}

/** Overwrites every byte of the memory, so that nothing of an earlier run is left. */
export function restore(python: Interpreter, { memory, addresses }: Snapshot): void {
  const { c, heap } = python;
  const [low, high] = [c.__stack_low.value, c.__stack_high.value];
  const size = high + memory.length - low;
  heap.bytes.set(memory.subarray(0, low));
  heap.bytes.fill(0, low, high);
  heap.bytes.set(memory.subarray(low), high);
  heap.bytes.fill(0, size);
  c.__stack_pointer.value = high;
  c.emscripten_stack_init();
  python.osErrorMaker = addresses.osErrorMaker;
}

/** Runs one command line in a restored interpreter, and says whether it ended without a crash. */
export function runMain(
  python: Interpreter,
  { addresses }: Snapshot,
  exchange: BlockingExchange,
  start: Start,
): boolean {
  const { c, heap } = python;
  const wide = (text: Bytes): number => c.Py_DecodeLocale(heap.newString(text), 0);
  const kernel = python.connect(exchange, start, {
    setMain(kind: string, value: Bytes, firstArgument: Bytes, hasSafePath: boolean) {
      heap.setInts(addresses.runCommand, ...MAIN_KINDS.map((other) => (other === kind ? wide(value) : 0)));
      heap.setInts(addresses.firstArgument, wide(firstArgument));
      // With no arguments at all, CPython puts no directory first on `sys.path`.
      if (hasSafePath) heap.setInts(addresses.argumentCount, 0);
    },
    heapSize: () => heap.bytes.length,
    zoneNames: () => Intl.supportedValuesOf("timeZone"),
  });
  try {
    kernel.call("grow", heap.bytes.length);
    if (c.PyObject_CallNoArgs(addresses.start) === 0) {
      c.PyErr_Print();
      throw new Exit(1);
    }
    throw new Exit(c.Py_RunMain());
  } catch (error) {
    if (error instanceof Exit) kernel.exit(error.status);
    else kernel.exit(CRASH_STATUS, encode(error instanceof Error ? error.message : String(error)));
    return error instanceof Exit;
  }
}
