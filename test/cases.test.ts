import { relative } from "node:path";
import { describe, expect, test } from "vitest";
import { createBash } from "../src/index.ts";
import { answerOf, CASES_DIRECTORY, caseFiles, readCases, runCase } from "./support/case-files.mjs";

for (const file of caseFiles()) {
  describe(relative(CASES_DIRECTORY, file), () => {
    for (const item of readCases(file)) {
      test(`line ${item.line}: ${item.script.split("\n")[0].slice(0, 80)}`, async () => {
        const { stdout, stderr, exitCode } = await runCase(createBash, item.script);
        expect(answerOf(item, stdout, exitCode), stderr).toEqual(answerOf(item, item.stdout, item.exit));
      });
    }
  });
}
