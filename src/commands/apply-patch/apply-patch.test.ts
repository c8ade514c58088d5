import { expect, test } from "vitest";
import { session } from "../../../test/support/run.ts";

/** Gives the result, and every file and directory afterwards. */
async function apply(setup, body) {
  const bash = await session();
  await bash.exec(setup);
  const result = await bash.exec("apply_patch", { stdin: `*** Begin Patch\n${body}\n*** End Patch\n` });
  const { stdout } = await bash.exec(
    "find * | sort | while read f; do echo $f $(stat -c %a $f); [ -f $f ] && cat $f; done",
  );
  return { ...result, files: stdout };
}

test.each([
  ["anchors choose among equal lines", "a:\n x\nb:\n x\n", "@@ b:\n- x\n+ y", "a:\n x\nb:\n y\n"],
  ["anchors nest", "A\nf\nx\nB\nf\nx\n", "@@ B\n@@ f\n-x\n+y", "A\nf\nx\nB\nf\ny\n"],
  ["the first chunk needs no @@", "a\nb\nc\n", "-a\n+A\n@@\n-c\n+C", "A\nb\nC\n"],
  ["an exact match wins over a loose one", " x\nx\n", "-x\n+y", " x\ny\n"],
  ["context keeps its own blanks", "  a \nb\n", " a\n-b\n+c", "  a \nc\n"],
  ["punctuation may be plain", "a – “b”\n", '-a - "b"\n+c', "c\n"],
  ["the end of the file", "x\ny\nx\n", "-x\n+z\n*** End of File", "x\ny\nz\n"],
  ["lines without context go at the end", "a\n", "@@\n+b", "a\nb\n"],
  ["an empty line is context", "a\n\nb\n", " a\n\n-b\n+c\n", "a\n\nc\n"],
  ["CRLF stays", "a\r\nb\r\n", " a\n-b\n+c", "a\r\nc\r\n"],
  ["a final newline is added", "a\nb", "-a\n+c", "c\nb\n"],
])("%s", async (_, before, chunks, after) => {
  const { files, stderr } = await apply(`printf %s '${before}' > f`, `*** Update File: f\n${chunks}`);
  expect([stderr, files]).toEqual(["", `f 644\n${after}`]);
});

test("adds, moves and deletes, and a move keeps the mode", async () => {
  const body = "*** Delete File: b\n*** Update File: a\n*** Move to: d/c\n-1\n+2\n*** Add File: e\n+3";
  expect(await apply("echo 1 > a; chmod 755 a; touch b", body)).toMatchObject({
    stdout: "Success. Updated the following files:\nA e\nM d/c\nD b\n",
    files: "d 755\nd/c 755\n2\ne 644\n3\n",
  });
});

test.each([
  ["*** Update File: a\n-9", "cannot find these lines in a:\n9"],
  ["*** Update File: a\n@@ nowhere\n-2", "cannot find the line 'nowhere'"],
  ["*** Delete File: missing", "missing: No such file"],
  ["*** Add File: /dev/new\n+x", "No file was changed"],
  ["*** Add File: n/new/below\n+x", "Not a directory"],
  ["*** Update File: a\nx", "line 9: each line"],
])("changes nothing if it ends with %j", async (ending, message) => {
  const start = "*** Update File: a\n-1\n+2\n*** Delete File: b\n*** Add File: n/new\n+x";
  expect(await apply("echo 1 > a; echo 2 > b; chmod 700 b", `${start}\n${ending}`)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(message),
    files: "a 644\n1\nb 700\n2\n",
  });
});
