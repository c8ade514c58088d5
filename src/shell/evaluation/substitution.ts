import type { Bytes } from "../../base/bytes.ts";
import { andThen, Condition, ensure, type Maybe } from "../../base/maybe.ts";
import { SystemError } from "../../kernel/errno.ts";
import { Sink } from "../../kernel/open-file.ts";
import { createPipe } from "../../kernel/pipe.ts";
import type { Process } from "../../kernel/process.ts";
import type { CommandSubstitution, DeferredSubstitution, List, ProcessSubstitution } from "../../syntax/ast.ts";
import { addJob, highFreeFd, startLater } from "./background.ts";
import { compileFileRead } from "./file-read.ts";
import { awaitSubshell, finalCommandOf } from "./life.ts";
import { compileList } from "./list.ts";
import { interpret } from "./script.ts";
import type { Runner, Shell } from "./shell.ts";

/** `$(…)` and `` `…` `` */
export function captureOutput(shell: Shell, substitution: CommandSubstitution | DeferredSubstitution): Maybe<Bytes> {
  const body: Runner =
    substitution.type === "command"
      ? compiledOnce(shell, substitution.body)
      : (child) =>
          interpret(child, substitution.source, {
            label: "command substitution",
            line: child.state.line,
            readsFile: true,
          });
  const child = shell.fork();
  const capture = new Capture(shell.process);
  child.process.fds.set(1, capture.sink);
  child.traceLevel++;
  if (!child.state.options.inherit_errexit) child.state.setOption("errexit", false);
  const finish = (status: number): Maybe<Bytes> => {
    shell.state.status = shell.substitutionStatus = status;
    return andThen(capture.all(), (text) => tidy(shell, text));
  };
  return ensure(
    () => andThen(awaitSubshell(shell, child, body), finish),
    () => capture.abandon(),
  );
}

/** Collects output, within the memory limit. */
class Capture {
  readonly sink = new Sink(
    (data) => this.#receive(data),
    () => this.#close(),
  );
  readonly #reader: Process;
  #text: Bytes | undefined = "";
  #isOpen = true;
  #closed: Condition | undefined;

  constructor(reader: Process) {
    this.#reader = reader;
  }

  /** Waits for the last writer, which may be a background job that outlives the subshell. */
  all(): Maybe<Bytes> {
    if (!this.#isOpen) return this.#text ?? "";
    this.#closed = new Condition();
    return this.#reader.wait(this.#closed.next()).then(() => this.all());
  }

  abandon(): void {
    this.#reader.hold(-(this.#text?.length ?? 0));
    this.#text = undefined;
  }

  #receive(data: Bytes): void {
    if (this.#text === undefined) throw new SystemError("EPIPE");
    this.#reader.system.memory.requireValue(this.#text.length + data.length);
    this.#reader.hold(data.length);
    this.#text += data;
  }

  #close(): void {
    this.#isOpen = false;
    this.#closed?.notify();
  }
}

function tidy(shell: Shell, output: Bytes): Bytes {
  let text = output;
  if (text.includes("\0")) {
    shell.warn("warning: command substitution: ignored null byte in input");
    text = text.replaceAll("\0", "");
  }
  let end = text.length;
  while (text.charCodeAt(end - 1) === 0x0a) end--;
  return text.slice(0, end);
}

function compiledOnce({ root }: Shell, list: List): Runner {
  root.compiled ??= new WeakMap();
  let run = root.compiled.get(list);
  if (!run) {
    run = compileFileRead(list) ?? compileList(list);
    root.compiled.set(list, run);
  }
  return run;
}

/** `<(…)` and `>(…)` */
export function openPipeTo(shell: Shell, { operator, body }: ProcessSubstitution): Bytes {
  const run = compiledOnce(shell, body);
  const fd = highFreeFd(shell.process, 63);
  const child = shell.fork();
  const { reader, writer } = createPipe();
  for (const other of shell.substitutionFds) if (operator === ">") child.process.fds.set(other, undefined);
  child.process.fds.set(operator === "<" ? 1 : 0, operator === "<" ? writer : reader);
  child.traceLevel++;
  child.finalCommand = finalCommandOf(body);
  void startLater(child, run);
  shell.process.fds.set(fd, operator === "<" ? reader : writer);
  shell.substitutionFds.push(fd);
  addJob(shell, [child]);
  return `/dev/fd/${fd}`;
}
