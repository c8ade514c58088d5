import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { expect, test } from "vitest";
import { connect } from "../support/clients.ts";
import { temporaryRepository } from "../support/run.ts";

const PROJECT = {
  "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test", start: "node server.js" } }),
  "sum.js": "export const sum = (a, b) => a - b;\n",
  "sum.test.js": `import assert from "node:assert";
import test from "node:test";
import { sum } from "./sum.js";
test("adds", () => assert.equal(sum(2, 3), 5));
`,
  "server.js": `import { createServer } from "node:http";
const server = createServer((_, response) => response.end("hello"));
server.listen(0, "127.0.0.1", () => console.log("listening on " + server.address().port));
`,
};

const COMMIT = `git add sum.js && git commit -m "$(cat <<'EOF'
Add, don't subtract

sum(2, 3) gave \`-1\` (and $HOME stays as typed).
EOF
)"`;

test.each(["builtin", "system"])("an agent repairs a repository over MCP, on the %s engine", async (engine) => {
  const repository = temporaryRepository(PROJECT);
  const { bash, call } = await connect("v2", ["--workspace", repository, "--yes", "--engine", engine]);

  expect(await bash("npm test")).toMatchObject({ isError: true, text: expect.stringMatching(/fail 1.*Exit code 1/s) });
  expect((await bash("grep -rn 'a - b' --include='*.js' .")).text).toContain("./sum.js:1:");
  expect((await bash("sed -i 's/a - b/a + b/' sum.js")).isError).toBe(false);
  expect(await bash("npm test")).toMatchObject({ isError: false, text: expect.stringContaining("pass 1") });
  expect((await bash(COMMIT)).isError).toBe(false);
  expect(execFileSync("git", ["log", "-1", "--format=%B"], { cwd: repository, encoding: "utf8" }).trim()).toBe(
    "Add, don't subtract\n\nsum(2, 3) gave `-1` (and $HOME stays as typed).",
  );

  const [, id] = /Background shell ID: (\S+)/.exec((await bash("npm start", { run_in_background: true })).text);
  const { text } = await call("job_output", { shell_id: id, wait_for: "listening on \\d+" });
  const port = Number(/listening on (\d+)/.exec(text)[1]);
  expect(await (await fetch(`http://127.0.0.1:${port}`)).text()).toBe("hello");
  expect((await call("job_kill", { shell_id: id })).isError).toBe(false);

  const successor = createServer().listen(port, "127.0.0.1");
  await once(successor, "listening");
  successor.close();
});
