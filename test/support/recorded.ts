import { relative } from "node:path";
import { describe, expect, test } from "vitest";
// The built package runs them in half the time that the source takes under the test runner.
import { createBash } from "../../dist/index.js";
import { answerOf, CASES_DIRECTORY, caseFiles, readCases, runCase } from "./case-files.mjs";

/** Makes a test of each recorded case in the folder of the calling file. */
export function testRecordedCases(directory) {
  for (const file of caseFiles().filter((path) => !relative(directory, path).startsWith(".."))) {
    describe(relative(CASES_DIRECTORY, file), () => {
      for (const item of readCases(file)) {
        test(`line ${item.line}: ${item.script.split("\n")[0].slice(0, 80)}`, async () => {
          const { stdout, stderr, exitCode } = await runCase(createBash, item.script);
          expect(answerOf(item, stdout, exitCode), stderr).toEqual(answerOf(item, item.stdout, item.exit));
        });
      }
    });
  }
}
