import type { Exports } from "../../emscripten/exports.ts";

type Call = (...args: number[]) => number;

/** What is used of the exports of CPython's WebAssembly. Each function is the C function of that name. */
export type PythonExports = Exports &
  Readonly<Record<CFunction, Call>> &
  Readonly<Record<CGlobal, WebAssembly.Global>> & {
    PyInitConfig_SetInt(config: number, name: number, value: bigint): number;
  };

type CGlobal =
  "__stack_pointer" | "__stack_low" | "__stack_high" | "PyExc_OSError" | "tzname" | "Py_EMSCRIPTEN_SIGNAL_HANDLING";

type CFunction =
  | "__wasm_call_ctors"
  | "__dl_seterr"
  | "emscripten_stack_init"
  | "fflush"
  | "free"
  | "getenv"
  | "sbrk"
  | "_Py_GetConfig"
  | "Py_DecodeLocale"
  | "Py_InitializeFromInitConfig"
  | "Py_RunMain"
  | "PyBytes_AsString"
  | "PyBytes_FromStringAndSize"
  | "PyBytes_Size"
  | "PyCMethod_New"
  | "PyErr_Print"
  | "PyErr_SetInterruptEx"
  | "PyImport_ImportModuleAttrString"
  | "PyInitConfig_Create"
  | "PyInitConfig_SetStr"
  | "PyInitConfig_SetStrList"
  | "PyObject_CallNoArgs"
  | "PyObject_Vectorcall"
  | "PyRun_SimpleStringFlags"
  | "PySys_SetObject";
