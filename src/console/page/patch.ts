import { make } from "../../element/dom.ts";
import { changeLabel } from "./files.ts";
import { visible } from "./view.ts";

const MOST_FILES = 200;
const MOST_LINES_PER_FILE = 1000;
const ESCAPES: Readonly<Record<string, string>> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };

/** Draws git's patch, a file at a time. A file that the person has folded stays so. */
export function showPatch(list: HTMLElement, patch: string): void {
  const folded = new Set(
    [...list.querySelectorAll<HTMLElement>("details:not([open])")].map((file) => file.dataset.name),
  );
  const files = patch.split(/(?:^|\n)diff --git /).slice(1);
  const views = files.slice(0, MOST_FILES).map((file) => fileView(file, folded));
  if (files.length > MOST_FILES) views.push(make("p", { class: "empty" }, `${files.length - MOST_FILES} more files`));
  list.replaceChildren(...views);
}

function fileView(patch: string, folded: ReadonlySet<string | undefined>): HTMLElement {
  const [heading, ...rest] = patch.replace(/\n$/, "").split("\n");
  const start = rest.findIndex((line) => line.startsWith("@@") || line === "GIT binary patch");
  const header = start < 0 ? rest : rest.slice(0, start);
  const lines = start < 0 ? [] : rest[start].startsWith("@@") ? rest.slice(start) : ["Binary contents"];
  const says = (words: string): boolean => header.some((line) => line.startsWith(words));
  const count = (sign: string): string => `${sign}${lines.filter((line) => line.startsWith(sign)).length}`;
  const modes = header.filter((line) => /^(old|new) mode/.test(line));
  const rows = [...modes, ...lines.slice(0, MOST_LINES_PER_FILE)].map(lineView);
  if (lines.length > MOST_LINES_PER_FILE) rows.push(lineView(`@@ ${lines.length - MOST_LINES_PER_FILE} more lines`));
  const name = nameIn(heading);
  const summary = make(
    "summary",
    {},
    changeLabel(says("deleted file") ? "deleted" : says("new file") ? "added" : "modified"),
    make("code", {}, visible(name)),
    make("span", { class: "added" }, count("+")),
    make("span", { class: "removed" }, count("-")),
  );
  const view = make("details", { "data-name": name }, summary, make("pre", {}, ...rows));
  view.open = !folded.has(name);
  return view;
}

/** The heading is `a/NAME b/NAME`. The patch has no renames, so its halves are equally long, whatever is in them. */
function nameIn(heading: string): string {
  const half = heading.slice((heading.length + 1) / 2);
  if (!half.startsWith('"')) return half.slice(2);
  // git quotes an unusual name as C does, with each byte past ASCII in octal.
  const bytes = half
    .slice(3, -1)
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
}

function lineView(line: string): HTMLElement {
  if (line.startsWith("@@")) return make("span", { class: "hunk" }, line);
  return make(line.startsWith("+") ? "ins" : line.startsWith("-") ? "del" : "span", {}, line);
}
