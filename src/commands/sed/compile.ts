import { ByteBuffer } from "../../base/byte-buffer.ts";
import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import { codeAt, widthOf } from "../../pattern/chars.ts";
import { convertInPieces } from "../shared/convert.ts";
import { chunks } from "../shared/inputs.ts";
import { compileAddress, Range } from "./addresses.ts";
import { Bulk } from "./bulk.ts";
import { DELETE, type Editor, END_CYCLE, type Script, type Step } from "./editor.ts";
import { CONTROLS } from "./escapes.ts";
import type { Statement } from "./script.ts";
import { InputFiles, type LineWriter, openQuietly } from "./streams.ts";
import { compileSubstitution } from "./substitute.ts";

type Action = () => Maybe<unknown>;

/** Turns each command, with its addresses, into a closure. */
export function compileScript(editor: Editor, statements: readonly Statement[]): Script {
  const ranges = new Map<Statement, Range>();
  const readers = new Map<Bytes, InputFiles>();
  editor.resets.push(() => readers.clear());
  const steps = statements.map((statement, index): Step => {
    const { name, from, to, negated, target, text } = statement;
    const next = index + 1;
    if (from?.kind === "line" && from.number === 0 && !to) {
      return () => (editor.input.number === 1 ? copyFile(editor, text).then(() => next) : next);
    }
    const range = from && to && new Range(editor, from, to);
    if (range) ranges.set(statement, range);
    const body =
      compileControl(editor, statement, next, range) ?? thenGo(compileAction(editor, statement, readers), next);
    const otherwise = name === "{" ? target : next;
    if (!from) return negated ? () => otherwise : body;
    const test = range ? () => range.test() : compileAddress(editor, from);
    const decide = (selected: boolean): Maybe<number> => (selected !== negated ? body() : otherwise);
    return () => {
      const selected = test();
      return typeof selected === "boolean" ? decide(selected) : selected.then(decide);
    };
  });
  return { steps, bulk: Bulk.of(editor, statements, ranges) };
}

function thenGo(action: Action, next: number): Step {
  return () => {
    const acting = action();
    return acting instanceof Promise ? acting.then(() => next) : next;
  };
}

/** The commands that decide what runs next. */
function compileControl(editor: Editor, statement: Statement, next: number, range?: Range): Step | undefined {
  const { name, target, text, number } = statement;
  const { separator, posix } = editor.settings;
  switch (name) {
    case "{":
      return () => next;
    case "b":
      return () => target;
    case "t":
    case "T":
      return () => {
        const jumps = editor.substituted === (name === "t");
        editor.substituted = false;
        return jumps ? target : next;
      };
    case "c":
      return thenGo(() => (range?.active ? undefined : writeText(editor, text)), DELETE);
    case "d":
      return () => DELETE;
    case "D":
      return () => {
        const end = editor.pattern.indexOf(separator);
        editor.pattern = editor.pattern.slice(end + 1);
        return end < 0 ? DELETE : 0;
      };
    case "n":
    case "N": {
      const take = (): number => {
        editor.pattern = name === "n" ? editor.takeLine() : editor.join(editor.pattern, editor.takeLine());
        return next;
      };
      const flush = (): Maybe<number> => andThen(editor.flushAppendices(), take);
      const advance = name === "n" ? () => andThen(editor.autoprint(), flush) : flush;
      const atEnd = posix && name === "N" ? DELETE : END_CYCLE;
      return () => andThen(editor.input.hasMore(), (more) => (more ? advance() : atEnd));
    }
    case "q":
    case "Q":
      return () => {
        editor.exitCode = number ?? 0;
        if (name === "Q") editor.dropAppendices();
        else editor.append(() => editor.output.write(""));
        return name === "Q" ? DELETE : END_CYCLE;
      };
  }
}

function compileAction(editor: Editor, statement: Statement, readers: Map<Bytes, InputFiles>): Action {
  const { name, text, number, substitution, translation } = statement;
  const { separator, lineLength } = editor.settings;
  if (substitution) return compileSubstitution(editor, substitution);
  if (translation) return compileTranslation(editor, translation);
  switch (name) {
    case "a":
      return editor.append.bind(editor, () => editor.output.write(text));
    case "i":
      return () => writeText(editor, text);
    case "=":
      return () => editor.output.write(`${editor.input.number}${separator}`);
    case "F":
      return () => editor.output.line(editor.input.name);
    case "l":
      return () => printUnambiguously(editor, number ?? lineLength);
    case "p":
    case "w":
      return () => editor.print(editor.files.get(text));
    case "P":
    case "W":
      return () => printFirstLine(editor, editor.files.get(text) ?? editor.output);
    case "r":
      return editor.append.bind(editor, () => copyFile(editor, text));
    case "R":
      return () => appendLine(editor, text, readers);
    case "e":
      return text === "" ? () => editor.evaluate() : async () => editor.output.write(await editor.shell(text));
    default:
      return compileMove(editor, name);
  }
}

/** The commands that move text between the two spaces. */
function compileMove(editor: Editor, name: string): Action {
  const moves: Record<string, Action> = {
    g: () => {
      editor.pattern = editor.hold;
      editor.patternTerminated = editor.holdTerminated;
    },
    h: () => {
      editor.hold = editor.pattern;
      editor.holdTerminated = editor.patternTerminated;
    },
    G: () => {
      editor.pattern = editor.join(editor.pattern, editor.hold);
      editor.patternTerminated = editor.holdTerminated;
    },
    H: () => {
      editor.hold = editor.join(editor.hold, editor.pattern);
      editor.holdTerminated = editor.patternTerminated;
    },
    x: () => {
      [editor.pattern, editor.hold] = [editor.hold, editor.pattern];
      [editor.patternTerminated, editor.holdTerminated] = [editor.holdTerminated, editor.patternTerminated];
    },
    z: () => {
      editor.pattern = "";
    },
  };
  return moves[name];
}

function writeText(editor: Editor, text: Bytes): Maybe<void> {
  if (text !== "") return editor.output.line(text.slice(0, -1));
}

function printFirstLine(editor: Editor, writer: LineWriter): Maybe<void> {
  const end = editor.pattern.indexOf(editor.settings.separator);
  return end < 0 ? editor.print(writer) : writer.line(editor.pattern.slice(0, end));
}

async function copyFile(editor: Editor, name: Bytes): Promise<void> {
  await editor.output.write("");
  const input = await openQuietly(editor.process, name);
  if (input && input.file.kind !== "directory")
    for await (const chunk of chunks(input)) await editor.output.write(chunk);
  input?.close();
}

function appendLine(editor: Editor, name: Bytes, readers: Map<Bytes, InputFiles>): Maybe<void> {
  const { separator } = editor.settings;
  const reader =
    readers.get(name) ?? new InputFiles(editor.process, [name], (path) => openQuietly(editor.process, path), separator);
  readers.set(name, reader);
  return andThen(reader.hasMore(), (more) => {
    const line = more ? reader.take() + (reader.terminated ? separator : "") : undefined;
    if (line !== undefined) editor.append(() => editor.output.write(line));
  });
}

function translatorFor(translation: ReadonlyMap<Bytes, Bytes>, bytes: boolean): (piece: Bytes) => Bytes {
  const table = Uint8Array.from({ length: 0x100 }, (_, byte) => byte);
  /** What a table of bytes cannot hold, by code point. */
  const others = new Map<number, Bytes>();
  for (const [from, to] of translation) {
    if (from.length === 1 && to.length === 1 && (bytes || from < "\x80")) table[from.charCodeAt(0)] = to.charCodeAt(0);
    else others.set(codeAt(from, 0), to);
  }
  const lowestOther = Math.min(0x80, ...others.keys());
  const result = new ByteBuffer();
  return (piece) => {
    for (let at = 0; at < piece.length; ) {
      const byte = piece.charCodeAt(at);
      const code = others.size > 0 && byte >= lowestOther ? codeAt(piece, at) : undefined;
      const other = code === undefined ? undefined : others.get(code);
      const end = at + (code === undefined ? 1 : widthOf(code));
      if (other !== undefined) result.add(other);
      else for (; at < end; at++) result.addByte(table[piece.charCodeAt(at)]);
      at = end;
    }
    return result.take();
  };
}

function compileTranslation(editor: Editor, translation: ReadonlyMap<Bytes, Bytes>): Action {
  const translate = translatorFor(translation, editor.settings.bytes);
  const keep = (translated: Bytes): void => {
    editor.pattern = translated;
  };
  return () => andThen(convertInPieces(editor.process, editor.pattern, translate), keep);
}

const ESCAPES: ReadonlyMap<Bytes, string> = new Map([
  ...[...CONTROLS].map(([letter, char]): [Bytes, string] => [char, `\\${letter}`]),
  ["\b", "\\b"],
  ["\\", "\\\\"],
]);

/** Prints the pattern space with escapes, folded at `width` unless that is 0. */
function printUnambiguously(editor: Editor, width: number): Maybe<void> {
  let column = 0;
  const show = (char: Bytes): Bytes => {
    const printable = char >= " " && char <= "~";
    const shown = ESCAPES.get(char) ?? (printable ? char : `\\${char.charCodeAt(0).toString(8).padStart(3, "0")}`);
    const folds = width > 0 && column + shown.length >= width;
    column = (folds ? 0 : column) + shown.length;
    return folds ? `\\\n${shown}` : shown;
  };
  const converting = convertInPieces(editor.process, editor.pattern, (piece) => piece.replace(/./gs, show));
  return andThen(converting, (text) => editor.output.line(`${text}$`));
}
