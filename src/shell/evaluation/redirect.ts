import type { Bytes } from "../../base/bytes.ts";
import { andThen, attempt, giveAfter, type Maybe } from "../../base/maybe.ts";
import { SystemError, systemError } from "../../kernel/errno.ts";
import { APPEND, type OpenFlags, OVERWRITE, READ, READ_WRITE } from "../../kernel/filesystem.ts";
import { type OpenFile, Source } from "../../kernel/open-file.ts";
import type { Redirect, RedirectOperator, Word } from "../../syntax/ast.ts";
import type { WordPart } from "../../syntax/index.ts";
import { AssignmentError } from "../errors.ts";
import { assignTarget } from "../expansion/assign.ts";
import { compileWords } from "../expansion/fields.ts";
import { readTarget, resolveReference } from "../expansion/lookup.ts";
import { runEach, Sequence } from "../expansion/sequence.ts";
import { compileString, compileValue } from "../expansion/word.ts";
import type { Shell } from "./shell.ts";
import { limitSize } from "./size-limit.ts";

/** Runs `body` with the redirections in place, or fails with 1. With `keep`, they stay. */
export type Redirector = (shell: Shell, body: () => Maybe<number>, keep?: boolean) => Maybe<number>;

/** Each descriptor that was changed, and what it held. */
type Undo = [fd: number, file: OpenFile | undefined][];

type Step = (shell: Shell, undo: Undo) => Maybe<void>;

const FIRST_NAMED_FD = 10;
const FLAGS: Partial<Record<RedirectOperator, OpenFlags>> = {
  "<": READ,
  "<>": READ_WRITE,
  ">>": APPEND,
  "&>>": APPEND,
};

class RedirectError {
  readonly message: Bytes;

  constructor(subject: Bytes | number, reason: Bytes) {
    this.message = `${subject}: ${reason}`;
  }
}

export function compileRedirects(redirects: readonly Redirect[]): Redirector {
  const steps = new Sequence(redirects, compileRedirect);
  return (shell, body, keep = false) => {
    const undo: Undo = [];
    return shell.protect(
      () => {
        const applied = applyAll(steps, shell, undo);
        return applied instanceof Promise
          ? applied.then(runIf.bind(undefined, body, keep, undo))
          : runIf(body, keep, undo, applied);
      },
      () => {
        for (let change = undo.pop(); change; change = undo.pop()) shell.process.fds.set(change[0], change[1]);
      },
    );
  };
}

/** Says whether all were made. */
function applyAll(steps: Sequence<Redirect, void, Shell, Undo>, shell: Shell, undo: Undo): Maybe<boolean> {
  try {
    const blocked = runEach(steps, shell, undo);
    return blocked ? giveAfter(blocked, true).catch(complain.bind(undefined, shell)) : true;
  } catch (error) {
    return complain(shell, error);
  }
}

function complain(shell: Shell, error: unknown): boolean {
  const isOurs = error instanceof RedirectError || error instanceof AssignmentError;
  shell.warn(isOurs ? error.message : `redirection error: ${systemError(error).message}`);
  return false;
}

function runIf(body: () => Maybe<number>, keep: boolean, undo: Undo, applied: boolean): Maybe<number> {
  if (!applied) return 1;
  if (keep) for (const [, file] of undo.splice(0)) file?.release();
  return body();
}

/** Whether the redirection may leave a trace in the shell: `{fd}>file`, `> log$((n++))`, `<<< ${x:=1}` or `4>&3-`. */
export function mayLeaveTrace({ operator, variable, heredoc, target }: Redirect): boolean {
  if (operator.endsWith("&") && /.-$/.test(target.text)) return true;
  const assigns = (part: WordPart): boolean => {
    if (part.type === "double") return part.parts.some(assigns);
    if (part.type === "arithmetic") return /=|\+\+|--/.test(part.expression.text);
    return part.type === "parameter" && part.operation?.type === "default" && part.operation.operator === "=";
  };
  const { text, parts } = heredoc?.body ?? target;
  return variable !== undefined || (/\$[({[]/.test(text) && parts.some(assigns));
}

function compileRedirect(redirect: Redirect): Step {
  const { operator, heredoc, target } = redirect;
  if (heredoc || operator === "<<<") {
    const textIn = heredoc ? compileString(withSpacedStar(heredoc.body), true) : compileValue(target);
    const ending = heredoc ? "" : "\n";
    return (shell, undo) =>
      andThen(textIn(shell), (text) =>
        install(shell, redirect, new Source(text + ending, shell.state.system.memory), undo),
      );
  }
  const targetIn = compileTargetWord(target);
  const perform = operator === "<&" || operator === ">&" ? duplicate : openFile;
  const performLate = async (shell: Shell, blocked: Promise<Bytes>, undo: Undo): Promise<void> =>
    perform(shell, redirect, await blocked, undo);
  return (shell, undo) => {
    const text = targetIn(shell);
    return typeof text === "string" ? perform(shell, redirect, text, undo) : performLate(shell, text, undo);
  };
}

/** In a here-document, `$*` joins with spaces whatever IFS holds. */
function withSpacedStar(body: Word): Word {
  if (!/\$\{?[!#]?\*/.test(body.text)) return body;
  const parts = body.parts.map((part) =>
    part.type === "parameter" && part.name === "*" ? { ...part, name: "@" } : part,
  );
  return { ...body, parts };
}

function compileTargetWord(word: Word): (shell: Shell) => Maybe<Bytes> {
  const fieldsIn = compileWords([word]);
  const only = (fields: Bytes[]): Bytes => {
    if (fields.length !== 1) throw new RedirectError(word.text, "ambiguous redirect");
    return fields[0];
  };
  return (shell) => (shell.state.options.posix ? compileString(word)(shell) : andThen(fieldsIn(shell), only));
}

function fdOf({ fd, operator }: Redirect): number {
  return fd ?? (operator[0] === "<" ? 0 : 1);
}

/** Takes over `file`. */
function replace({ process, state }: Shell, fd: number, file: OpenFile | undefined, undo: Undo): void {
  try {
    if (file && fd >= (state.resourceLimits?.get("n")?.soft ?? Infinity)) {
      file.release();
      throw new SystemError("EBADF");
    }
    undo.push([fd, process.fds.swap(fd, file)]);
  } catch (caught) {
    throw new RedirectError(fd, systemError(caught).message);
  }
}

/** Takes over `file`. A descriptor that `{name}` allots outlives the command. */
function install(shell: Shell, redirect: Redirect, file: OpenFile, undo: Undo): Maybe<void> {
  const target = redirect.variable === undefined ? undefined : resolveReference(shell, redirect.variable);
  if (!target) return replace(shell, fdOf(redirect), file, undo);
  const fd = shell.process.fds.lowestFree(FIRST_NAMED_FD);
  replace(shell, fd, file, undo);
  return andThen(assignTarget(shell, target, String(fd)), () => {
    if (!shell.state.options.varredir_close) undo.pop();
  });
}

function openFile(shell: Shell, redirect: Redirect, path: Bytes, undo: Undo): Maybe<void> {
  const { process, state } = shell;
  const { operator } = redirect;
  const flags = FLAGS[operator] ?? OVERWRITE;
  const mayClobber = flags !== OVERWRITE || operator === ">|" || !state.options.noclobber;
  const fail = (caught: unknown): never => {
    throw new RedirectError(path, systemError(caught).message);
  };
  const open = (): Maybe<OpenFile> => attempt(() => process.fs.openPromptly(path, flags), fail);
  const verdict = process.guard?.redirect(process, path, flags !== READ, flags === APPEND);
  const allowed = mayClobber ? verdict : andThen(verdict, () => refuseClobbering(shell, path));
  return andThen(andThen(allowed, open), (opened) => {
    const file = flags === READ ? opened : limitSize(shell, opened, flags === APPEND);
    const installed = install(shell, redirect, file, undo);
    return operator[0] === "&" || operator === ">&"
      ? andThen(installed, () => replace(shell, 2, file.retain(), undo))
      : installed;
  });
}

async function refuseClobbering({ process: { fs } }: Shell, path: Bytes): Promise<void> {
  const existing = (await fs.tryStat(path)) ?? (await fs.tryLstat(path));
  if (existing?.kind === "file" || existing?.kind === "symlink") {
    throw new RedirectError(path, "cannot overwrite existing file");
  }
}

/** `>&2`, `>&2-`, `>&-`, and `>&file`. */
function duplicate(shell: Shell, redirect: Redirect, word: Bytes, undo: Undo): Maybe<void> {
  if (word === "-") return close(shell, redirect, undo);
  const [, digits, moves] = /^(\d+)(-?)$/.exec(word) ?? [];
  if (digits === undefined && word !== "") {
    const takesFile = redirect.operator === ">&" && fdOf(redirect) === 1 && redirect.variable === undefined;
    if (!takesFile) throw new RedirectError(word, "ambiguous redirect");
    return openFile(shell, redirect, word, undo);
  }
  const source = Number(digits);
  if (source === fdOf(redirect) && redirect.variable === undefined) return;
  const file = shell.process.fds.find(source);
  if (!file) throw new RedirectError(moves ? source : redirect.target.text, new SystemError("EBADF").message);
  const wasOpen = shell.process.fds.find(fdOf(redirect)) !== undefined;
  return andThen(install(shell, redirect, file.retain(), undo), () => {
    // bash brings a moved descriptor back only if the move displaced another.
    if (moves && wasOpen) replace(shell, source, undefined, undo);
    else if (moves) shell.process.fds.set(source, undefined);
  });
}

function close(shell: Shell, redirect: Redirect, undo: Undo): Maybe<void> {
  const { variable } = redirect;
  if (variable === undefined) return replace(shell, fdOf(redirect), undefined, undo);
  const target = resolveReference(shell, variable);
  return andThen(target && readTarget(shell, target), (text) => {
    if (!text || !/^\d+$/.test(text)) throw new RedirectError(variable, "ambiguous redirect");
    replace(shell, Number(text), undefined, undo);
  });
}
