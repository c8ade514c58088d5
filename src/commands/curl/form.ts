import type { Bytes } from "../../base/bytes.ts";
import { basename } from "../../base/path.ts";
import { randomText } from "../../base/random.ts";
import type { Process } from "../../kernel/process.ts";
import { type Body, bodyOf, fileBody, joinBodies, readArgument } from "./body.ts";
import { BadUsage, CurlError, EXIT } from "./errors.ts";
import type { CurlArguments } from "./options.ts";
import { percentEscape } from "./target.ts";

const TYPES = new Map([
  ["gif", "image/gif"],
  ["jpg", "image/jpeg"],
  ["jpeg", "image/jpeg"],
  ["png", "image/png"],
  ["svg", "image/svg+xml"],
  ["txt", "text/plain"],
  ["htm", "text/html"],
  ["html", "text/html"],
  ["pdf", "application/pdf"],
  ["xml", "application/xml"],
]);

interface Field {
  readonly name: Bytes;
  readonly content: Body;
  readonly filename?: Bytes | undefined;
  readonly type?: Bytes | undefined;
}

/** The multipart body that `-F` and `--form-string` describe, or undefined if neither was given. */
export async function collectForm(process: Process, { given }: CurlArguments): Promise<Body | undefined> {
  const boundary = "-".repeat(24) + randomText(16, "0123456789abcdef");
  const parts: Body[] = [];
  for (const { key, value } of given) {
    if (key !== "form" && key !== "formString") continue;
    const equals = value.indexOf("=");
    if (equals < 0) throw new BadUsage("option -F: is badly used here");
    const [name, text] = [value.slice(0, equals), value.slice(equals + 1)];
    const field = key === "form" ? await readField(process, name, text) : { name, content: bodyOf(text) };
    parts.push(bodyOf(`--${boundary}\r\n${headOf(field)}\r\n`), field.content, bodyOf("\r\n"));
  }
  if (parts.length === 0) return undefined;
  return joinBodies([...parts, bodyOf(`--${boundary}--\r\n`)], `multipart/form-data; boundary=${boundary}`);
}

async function readField(process: Process, name: Bytes, text: Bytes): Promise<Field> {
  const source = /^[@<]/.exec(text)?.[0] ?? "";
  const { word, type, filename } = parseSettings(text.slice(source.length));
  const content = source === "" ? bodyOf(word) : await readContent(process, word);
  const shownName = filename ?? (source === "@" ? basename(word) : undefined);
  const guess = typeOfName(shownName) ?? (source === "@" ? typeOfName(word) : undefined);
  const fallback = source === "@" && word !== "-" ? "application/octet-stream" : undefined;
  return { name, content, filename: shownName, type: type ?? guess ?? fallback };
}

async function readContent(process: Process, path: Bytes): Promise<Body> {
  const content = path === "-" ? bodyOf(await readArgument(process, "-F", path)) : await fileBody(process, path);
  if (!content) throw new CurlError(EXIT.readError, "Failed to open/read local data from file/application");
  return content;
}

/** Reads `word;type=…;filename=…`, where a word in double quotes may hold a semicolon. */
function parseSettings(text: Bytes): { word: Bytes; type?: Bytes; filename?: Bytes } {
  const [first, ...rest] = [...`;${text}`.matchAll(/;[ \t]*((?:filename=)?"(?:\\.|[^"\\])*"(?=;|$)|[^;]*)/gs)].map(
    (match) => match[1],
  );
  const settings: ReturnType<typeof parseSettings> = { word: unquote(first) };
  for (const setting of rest) {
    if (/^(headers|encoder)=/.test(setting))
      throw new BadUsage(`option -F: ;${setting.split("=")[0]}= is not supported`);
    if (setting.startsWith("type=")) settings.type = setting.slice("type=".length);
    else if (setting.startsWith("filename=")) settings.filename = unquote(setting.slice("filename=".length));
    else if (settings.type) settings.type += `;${setting}`;
  }
  return settings;
}

function unquote(word: Bytes): Bytes {
  return /^".*"$/s.test(word) ? word.slice(1, -1).replace(/\\(["\\])/g, "$1") : word;
}

function typeOfName(name: Bytes | undefined): Bytes | undefined {
  return TYPES.get(/\.(\w+)$/.exec(name ?? "")?.[1].toLowerCase() ?? "");
}

function headOf({ name, filename, type }: Field): Bytes {
  const parameter = (key: string, text: Bytes | undefined): Bytes =>
    text === undefined ? "" : `; ${key}="${text.replace(/["\r\n]/g, percentEscape)}"`;
  const disposition = `Content-Disposition: form-data${parameter("name", name || undefined)}${parameter("filename", filename)}\r\n`;
  return type ? `${disposition}Content-Type: ${type}\r\n` : disposition;
}
