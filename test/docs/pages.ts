import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

const manual = readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md"));

export const PAGES = new Map(
  ["README.md", ...manual.map((name) => `docs/${name}`)].map((page) => [page, readFileSync(join(ROOT, page), "utf8")]),
);

/** The fenced blocks of one language, each named by its page and line. */
export function samples(language) {
  return [...PAGES].flatMap(([page, text]) =>
    [...text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, "gms"))].map(({ 1: code, index }) => ({
      place: `${page}:${text.slice(0, index).split("\n").length}`,
      code,
    })),
  );
}
