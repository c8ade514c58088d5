import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { PAGES, ROOT } from "./pages.ts";

function anchorsOf(text) {
  return [...text.matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test.each([...PAGES])("the links of %s lead somewhere", (page, text) => {
  const prose = text.replace(/^```.*?^```$/gms, "").replace(/`[^`]*`/g, "");
  const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(PAGES.get(target)).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("the README lists every page", () => {
  expect([...PAGES.keys()].filter((page) => !PAGES.get("README.md").includes(`(${page})`))).toEqual(["README.md"]);
});
