// Reads and writes the .cases format, and runs one case on Nacre. docs/contributing.md describes the format.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const CASES_DIRECTORY = fileURLToPath(new URL("../cases", import.meta.url));
export const FIXTURE = JSON.parse(readFileSync(join(CASES_DIRECTORY, "fixture.json"), "utf8"));
export const CASE_ENVIRONMENT = { LC_ALL: "C.UTF-8", TZ: "UTC" };

export function caseFiles() {
  return readdirSync(CASES_DIRECTORY, { recursive: true })
    .filter((name) => name.endsWith(".cases"))
    .sort()
    .map((name) => join(CASES_DIRECTORY, name));
}

/** Gives the cases, each with the comment lines that stand before it. */
export function readCases(file) {
  const cases = [];
  let comments = [];
  let open;
  for (const [index, line] of readFileSync(file, "utf8").split("\n").entries()) {
    const start = /^\$(~?) (.*)$/s.exec(line);
    const answer = open && /^=> (\d+) (".*")$/s.exec(line);
    if (start) {
      open = { line: index + 1, comments, anyOrder: start[1] === "~", script: start[2] };
      cases.push(open);
      comments = [];
    } else if (answer) {
      Object.assign(open, { exit: Number(answer[1]), stdout: JSON.parse(answer[2]) });
      open = undefined;
    } else if (open) {
      open.script += `\n${line}`;
    } else if (line !== "") {
      comments.push(line);
    }
  }
  for (const item of cases) item.script = item.script.replace(/\n+$/, "");
  return cases;
}

export function formatCases(cases) {
  const format = ({ comments, anyOrder, script, exit, stdout }) =>
    [...comments, `$${anyOrder ? "~" : ""} ${script}`, `=> ${exit} ${JSON.stringify(stdout)}\n`].join("\n");
  return cases.map(format).join("");
}

/** The part of a result that a case pins down. */
export function answerOf({ anyOrder }, stdout, exit) {
  return {
    stdout: anyOrder
      ? stdout
          .split(/[\n\0]/)
          .sort()
          .join("\n")
      : stdout,
    exit,
  };
}

export async function runCase(createBash, script) {
  const files = Object.fromEntries(Object.entries(FIXTURE).map(([name, text]) => [`/workspace/${name}`, text]));
  const bash = await createBash({ cwd: "/workspace", files, env: { set: CASE_ENVIRONMENT } });
  try {
    return await bash.exec(script, { timeoutMs: 20_000 });
  } finally {
    await bash.close();
  }
}
