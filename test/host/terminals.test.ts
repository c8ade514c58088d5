import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { questionAbout } from "../../src/tool/integration.ts";
import { auto, git, SECRET } from "../support/auto.ts";
import { ENGINES, printed, workspace } from "../support/host.ts";
import { lacks, session, temporaryRepository } from "../support/run.ts";

const env = { secrets: { TOKEN: SECRET } };
const UP = "\x1b[A";

/** Starts `command` on a terminal through the tools, and waits for `prompt`. */
async function drive(bash, command, prompt?, more = {}) {
  const [shell, output, , input] = bash.tools;
  const first = await shell.call({ command, tty: true, ...more });
  const shell_id = first.jobId;
  const next = prompt && (await output.call({ shell_id, wait_for: prompt })).text;
  const type = async (keys, wait_for?) => (await input.call({ shell_id, input: keys, wait_for, timeout: 20_000 })).text;
  return { text: `${first.text}\n${next ?? ""}`, type, job: bash.jobs.get(shell_id) };
}

const HOSTS = ENGINES.flatMap((engine) => [
  [`unconfined, ${engine}`, () => workspace({ engine, env, workspace: temporaryRepository() })],
  ...(lacks("bwrap") ? [] : [[`confined, ${engine}`, () => auto({ engine, env })]]),
]);

describe.each([...HOSTS, ["sandbox", async () => ({ bash: await session({ env }) })]])("%s", (_, open) => {
  test("the shell has a terminal, and reads from it", async () => {
    const { bash } = await open();
    const script = `[ -t 0 ] && [ -t 1 ] && tty; echo | [ -t 0 ] || echo piped
      read -p 'Name? ' name; read -sp 'Word? ' word </dev/tty; read -n1 -p 'Sure? ' key; echo "<$name \${#word} $key>"`;
    const { text, type, job } = await drive(bash, script, "Name");
    expect(text).toMatch(/\/dev\/(tty|pts\/\d+)\npiped\nName\?/);
    expect(await type("Ax\x7fda\n", "Word")).toContain("Name? Ada\nWord?");
    expect(await type("hidden\n", "Sure")).not.toContain("hidden");
    expect(await type("y", "<")).toContain("<Ada 6 y>");
    expect((await job.done).exitCode).toBe(0);
  });

  test("a Python REPL survives Ctrl-C, and ends at Ctrl-D", async () => {
    const { bash } = await open();
    const { type, job } = await drive(bash, "python3", ">>> ");
    expect(await type("6 * 7\n", ">>> $")).toMatch(/\n>>> 6 \* 7\n42\n>>>$/);
    expect(await type("input('Who? ')\n", "^Who")).toMatch(/\nWho\?$/);
    expect(await type("me\n", ">>> $")).toContain("'me'");
    await type("import time; print('asleep'); time.sleep(100)\n", "asleep");
    expect(await type("\x03", ">>> $")).toContain("KeyboardInterrupt");
    expect(await type("pass\n", ">>> $")).toContain(">>> pass\n>>>");
    await type("\\u0004");
    expect((await job.done).status).toBe("exited");
  });

  test("a Node REPL", async () => {
    const { bash } = await open();
    const { type, job } = await drive(bash, "node", "^> $");
    expect(await type("function twice(x) {\n", "^(\\.\\.\\.|\\|) $")).not.toContain("Error");
    await type("return x * 2 }\n", "^undefined");
    await type("const n = await Promise.resolve(21)\n", "^undefined");
    expect(await type("{ a: twice(n), b: process.stdout.isTTY }\n", "^{ a: 4")).toContain("{ a: 42, b: true }");
    expect(await type("missing\n", "^Uncaught")).toMatch(/Uncaught ReferenceError: '?missing'? is not defined/);
    expect(await type("class A {\n")).not.toContain("Error");
    await type("}\n", "^undefined");
    await type("\x04");
    expect((await job.done).exitCode).toBe(0);
  });

  test("Node reads single keys in raw mode", async () => {
    const { bash } = await open();
    const code = `process.stdin.setRawMode(true).on("data", (key) => { console.log("got " + key); process.exit() })`;
    const { type } = await drive(bash, `node -e '${code}; console.log(process.stdout.columns)'`, "120");
    expect(await type("k", "got")).toContain("got k");
  });

  test("pdb", async () => {
    const { bash } = await open();
    await bash.fs.writeFile("a.py", "x = 20\nbreakpoint()\nx += 1\nprint('x is', x)\n");
    const { type } = await drive(bash, "python3 a.py", "\\(Pdb\\)");
    expect(await type("p x * 2\n", "\\(Pdb\\) $")).toContain("\n40\n");
    expect(await type("c\n", "x is")).toContain("x is 21");
  });

  test("Ctrl-C ends the script with the command", async () => {
    const { bash } = await open();
    const { type, job } = await drive(bash, "printf ready; sleep 100 | cat; echo after", "ready");
    await type("\x03");
    expect(await job.done).toMatchObject({ exitCode: 130, output: expect.not.stringContaining("after") });
  });

  test("no output is lost at exit", async () => {
    const { bash } = await open();
    const numbers = Array.from({ length: 4000 }, (_, at) => at + 1);
    const { text } = await bash.tools[0].call({ command: "seq 4000; printf end; exit 3", tty: true });
    expect(text).toContain(`${numbers.join("\n")}\nend\nExit code 3`);
  });

  test("secrets are masked, however they are drawn", async () => {
    const { bash } = await open();
    const command = `printf '%110s\\e[1m%s\\e[m%s\\n' x "\${TOKEN::4}" "\${TOKEN:4}"; printf '%s\\e[5;1H%s' "\${TOKEN::9}" "\${TOKEN:9}" | sed 's/^/\\x1b[4;1H/'`;
    const { text } = await bash.tools[0].call({ command, tty: true });
    expect(text).toMatch(/^ {109}x\*\*\*\n+\*\*\*\n/);
  });

  test("an open stdin takes what is written, in order", async () => {
    const { bash } = await open();
    const job = bash.start("cat; [ -t 0 ] || echo done", { stdin: "open" });
    job.write("one\n");
    await printed(job, /one/);
    job.write(new TextEncoder().encode("two\n"));
    job.endInput();
    expect((await job.done).stdout).toBe("one\ntwo\ndone\n");
    await expect(job.write("late")).rejects.toThrow("has ended");
  });

  test("Python's output is not held back in a job", async () => {
    const { bash } = await open();
    await printed(bash.start(`python3 -c 'import time; print("Serving"); time.sleep(100)'`), /Serving/);
  });

  test("apply_patch works in both forms", async () => {
    const { bash } = await open();
    const { output } = await bash.exec(`set -e; mkdir d; cd d; apply_patch <<'END'
*** Begin Patch
*** Add File: new/a.txt
+é $one
*** End Patch
END
apply_patch $'*** Begin Patch\\n*** Update File: new/a.txt\\n@@\\n é $one\\n+two\\n*** End Patch'
cat new/a.txt; apply_patch nonsense 2>/dev/null || echo $?`);
    const success = "Success. Updated the following files:\n";
    expect(output).toBe(`${success}A new/a.txt\n${success}M new/a.txt\né $one\ntwo\n1\n`);
  });
});

describe.each(HOSTS)("%s", (_, open) => {
  test("git add -p", async () => {
    const { bash, directory } = await open();
    const write = (first, last) => writeFileSync(join(directory, "f"), `${first}\n${"same\n".repeat(20)}${last}\n`);
    write("a", "b");
    git(directory, "add", "f");
    write("first", "last");
    const { text, type, job } = await drive(bash, "git add -p f", "Stage this hunk");
    expect(text).toContain("\n+first\n");
    expect(await type("n\n", "Stage this hunk")).toContain("\n+last\n");
    await type("y\n");
    await job.done;
    expect(git(directory, "show", ":f")).toMatch(/^a\n.*last$/s);
  });

  test("a full-screen program is shown as its screen, and gets the arrow keys", async () => {
    const { bash, directory } = await open();
    const program = `import curses
def main(screen):
    at = 2
    while True:
        for row, name in enumerate(["red", "green", "blue"]): screen.addstr(row, 0, ("> " if row == at else "  ") + name)
        key = screen.getch()
        if key != curses.KEY_UP: return at
        at -= 1
open("chosen", "w").write(str(curses.wrapper(main)))`;
    writeFileSync(join(directory, "menu.py"), program);
    const { type, job } = await drive(bash, "python3 menu.py", "> blue");
    expect(await type(UP, "> green")).toMatch(/\[Full screen.*\]\n {2}red\n> green\n {2}blue$/);
    await type("\n");
    await job.done;
    expect(readFileSync(join(directory, "chosen"), "utf8")).toBe("1");
  });

  test("programs have the terminal's size, and none of its master side", async () => {
    const { bash } = await open();
    const { text, job } = await drive(bash, "stty size; sh -c 'printf hello >/dev/tty'; sleep 100", "hello");
    expect(text).toContain("40 120\nhello");
    expect((await bash.exec("ls -l /proc/self/fd/")).stdout).not.toMatch(/ptmx|pts/);
    expect((await job.kill()).status).toBe("interrupted");
  });

  test("without tty, a program that wanted one gets a hint", async () => {
    const { bash } = await open();
    expect((await bash.tools[0].call({ command: "python3 -c 'input()'" })).text).toContain("tty: true");
    expect((await bash.tools[0].call({ command: "echo not a tty" })).text).not.toContain("tty: true");
  });
});

test("the sandbox's sqlite3 and Python prompt on a terminal", async () => {
  const bash = await session();
  const { type } = await drive(bash, "sqlite3", "sqlite> ");
  expect(await type("select\n", "\\.> $")).toMatch(/sqlite> select\n {3}\.\.\.>$/);
  expect(await type("6 * 7;\n", "sqlite> $")).toMatch(/\n42\nsqlite>$/);
  expect((await drive(bash, "python3", ">>> ")).text).not.toContain("warning");
});

test("Python keeps its buffer where nobody reads along", async () => {
  const { bash } = await workspace();
  const command = "printenv PYTHONUNBUFFERED";
  expect((await bash.exec(command)).stdout).toBe("");
  expect((await bash.tools[0].call({ command: `${command} | cat` })).result.stdout).toBe("");
  expect((await bash.tools[0].call({ command })).result.stdout).toBe("1\n");
  expect((await bash.exec(`${command} & wait`)).stdout).toBe("1\n");
});

describe("the policy", () => {
  test.skipIf(lacks("bwrap")).each(ENGINES)("a REPL's input is no shell script, on the %s engine", async (engine) => {
    const { bash, questions } = await auto({ engine, policy: { deny: ["made-up-tool"] } });
    const { type } = await drive(bash, "cd . && env A=1 python3 -q", ">>> ");
    expect(await type("links = ['it\\'s']\nip = len(links)\nip\n", "^(>>> )*1$")).toContain("Matched");
    expect(questions).toEqual([]);
    expect(await type("shell made-up-tool\n")).toContain("policy.deny");
    for (const command of ["echo ready; sh", "echo ready; python3 -q | sh", "echo ready; timeout 60 sh"])
      expect(await (await drive(bash, command, "ready")).type("made-up-tool\n")).toContain("policy.deny");
  });

  async function asking(answers) {
    const questions = [];
    const approve = (request) => questions.push(request) && answers.shift();
    const { bash } = await workspace({ policy: { deny: ["made-up-tool"] }, approve });
    return { bash, questions, ...(await drive(bash, "printf ready; cat", "ready")) };
  }

  test("input is asked about, and is not sent if it is refused", async () => {
    const { bash, type, job, questions } = await asking(["deny", "once", "always"]);
    const question = await questionAbout(bash, bash.tools[3], { shell_id: job.id, input: "one\n" });
    expect(await type("one\n")).toContain("did not approve");
    expect(questions).toEqual([question]);
    expect(question).toMatchObject({
      kind: "command",
      script: "one\n",
      description: `Input for job ${job.id}: ${job.script}`,
    });
    for (const word of ["two", "three", "four"]) await type(`${word}\n`, word);
    expect(questions).toHaveLength(3);
    expect(job.read().output).not.toContain("one");
  });

  test("what is denied stays so, even in pieces, and Ctrl-C needs no approval", async () => {
    const { type, job, questions } = await asking(["always"]);
    await job.write("made-up-x");
    expect(await type("\x7ftool\n")).toContain("policy.deny");
    await type("\x03");
    expect((await job.done).exitCode).toBe(130);
    expect(questions).toHaveLength(1);
  });

  test.skipIf(lacks("bwrap"))(
    "in auto mode, only what undo cannot mend asks, and input for a job outside",
    async () => {
      const { bash, questions } = await auto({ answer: "once" });
      const inside = await drive(bash, "printf ready; cat", "ready");
      await inside.job.write("print(1)\n");
      expect(questions).toEqual([]);
      await inside.job.write("git push\n");
      const outside = await drive(bash, "printf ready; cat", "ready", { outside: true });
      expect(await outside.type("hello\n", "^hello")).toContain("readyhello\nhello");
      expect(questions.map(({ kind }) => kind)).toEqual(["command", "outside", "outside"]);
    },
  );

  test("apply_patch is an edit", async () => {
    const patch = (path) => `*** Begin Patch\n*** Add File: ${path}\n+text\n*** End Patch`;
    for (const script of [
      (path) => `apply_patch <<'END'\n${patch(path)}\nEND`,
      (path) => `apply_patch '${patch(path)}'`,
    ]) {
      const { bash } = await workspace({ policy: { allowEdits: true } });
      expect(await bash.exec(script("a.txt"))).toMatchObject({ stderr: "", exitCode: 0 });
      for (const path of ["../a.txt", ".git/config"]) expect((await bash.check(script(path))).verdict).toBe("ask");
      expect((await bash.check("cat a.txt | apply_patch")).verdict).toBe("ask");
      expect((await (await workspace({ policy: true })).bash.check(script("a.txt"))).verdict).toBe("ask");
    }
  });
});

test.each([
  ["a\\e[999999999Sb", " b"],
  ["a\\r\\e[999999999Mb", "b"],
  ["a\\e[999999999T\\e[999999999L\\rb", "b"],
  ["a\\e[999999999I\\e[999999999Zb", "b"],
  ["a\\e[3b", "aaaa"],
  ["a\\e[999999999b", "a".repeat(4801)],
])("a count in %s does no more than fill the screen", async (sequence, shown) => {
  const { text } = await (await session()).tools[0].call({ command: `printf '${sequence}'`, tty: true });
  expect(text.split("\n")[0]).toBe(shown);
});
