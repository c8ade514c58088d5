import { createDeepAgent } from "deepagents";
import { FakeToolCallingModel } from "langchain";
import { expect, test } from "vitest";
import { NacreSandbox } from "../../src/adapters/deepagents.ts";
import { session, temporaryDirectory } from "../support/run.ts";

test("a deep agent's file tools and its shell share the sandbox", async () => {
  const bash = await session();
  const calls = [
    { name: "write_file", args: { file_path: "/work/it's.txt", content: "one\ntwo\n" } },
    { name: "edit_file", args: { file_path: "/work/it's.txt", old_string: "two", new_string: "três" } },
    { name: "execute", args: { command: "cat /work/*.txt | tr a-z A-Z" } },
  ];
  const model = new FakeToolCallingModel({ toolCalls: [...calls.map((call) => [{ id: call.name, ...call }]), []] });
  const agent = createDeepAgent({ model, backend: new NacreSandbox(bash) });
  const { messages } = await agent.invoke({ messages: [{ role: "user", content: "go" }] });
  expect(messages.find(({ name }) => name === "execute").text).toContain("ONE\nTRêS");
});

test("the commands that the package builds work on the built-in utilities", async () => {
  const sandbox = new NacreSandbox(await session({ files: { "/w/a.txt": "one\ntwo\n", "/w/sub/b.md": "two\n" } }));
  const paths = ({ files }) => files.map(({ path }) => path).sort();
  expect(paths(await sandbox.ls("/w"))).toEqual(["/w/a.txt", "/w/sub/"]);
  expect(paths(await sandbox.glob("**/*.md", "/w"))).toEqual([expect.stringContaining("sub/b.md")]);
  expect((await sandbox.read("/w/a.txt", 1, 1)).content).toContain("two");
  expect((await sandbox.grep("two", "/w", "*.txt")).matches).toEqual([{ path: "/w/a.txt", line: 2, text: "two" }]);
  await sandbox.delete("/w/a.txt");
  const downloads = await sandbox.downloadFiles(["/w/a.txt", "/w/sub"]);
  expect(downloads.map(({ error }) => error)).toEqual(["file_not_found", "is_directory"]);
});

test("a workspace is refused", async () => {
  const bash = await session({ workspace: temporaryDirectory() });
  expect(() => new NacreSandbox(bash)).toThrow("policy");
});
