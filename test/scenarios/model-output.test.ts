// What the model is shown, and what it can do about jobs: the same in a sandbox and on both engines of a workspace.
import { describe, expect, test } from "vitest";
import { session, temporaryDirectory } from "../support/run.ts";

const FORMS = {
  sandbox: () => ({}),
  workspace: () => ({ workspace: temporaryDirectory(), approve: () => "once" }),
  system: () => ({ workspace: temporaryDirectory(), approve: () => "once", engine: "system" }),
};

describe.each(Object.keys(FORMS))("%s", (form) => {
  async function open(options = {}) {
    const bash = await session({ ...FORMS[form](), ...options });
    const [shell, output, kill] = bash.tools;
    const call = (command, input, callOptions) => shell.call({ command, ...input }, callOptions);
    const start = async (command) =>
      /Background shell ID: (\S+)/.exec((await call(command, { run_in_background: true })).text)[1];
    return { bash, call, start, read: output.call, kill: kill.call, cwd: (await bash.exec("true")).cwd };
  }

  test("the text is the output, the exit code and the directory", async () => {
    const { call, cwd } = await open();
    expect(await call("echo hi")).toMatchObject({ text: `hi\n\n<cwd>${cwd}</cwd>`, isError: false });
    expect(await call("exit 2")).toMatchObject({ text: `no output\nExit code 2\n\n<cwd>${cwd}</cwd>`, isError: true });
    const stopped = await call("echo one; sleep 30", { timeout: 1000 });
    expect(stopped.text).toBe(`one\nExit code 124: timed out after 1 s\n\n<cwd>${cwd}</cwd>`);
  });

  test("the error is not cut off", async () => {
    const { text } = await (await open()).call("printf '%080000d\\n' 0; echo broke >&2; exit 3");
    expect(text).toContain("broke\nExit code 3");
    expect(text.length).toBeLessThan(30_500);
  });

  test("the middle is counted, and can be searched in the log", async () => {
    const { call } = await open();
    const { text, result } = await call("seq 200000; echo needle; seq 200000");
    const [, lines, characters, log] = /(\d+) lines, (\d+) characters left out\. Full log: (\S+)/.exec(text);
    const middle = result.output.slice(15_000, -15_000);
    expect([Number(lines), Number(characters)]).toEqual([middle.split("\n").length - 1, middle.length]);
    expect((await call(`grep -n needle ${log}`, {}, { approve: () => "deny" })).text).toMatch(/^200001:needle\n/);
  });

  test("of a flood only the ends are cleaned, and the log has it as printed", async () => {
    const { call } = await open();
    const { text } = await call("yes $'\\e[31mred\\e[0m' | head -300000; printf 'a\\rb'");
    expect(text).toMatch(/^red\nred\n.*\nred\nb\n/s);
    expect(text).not.toMatch(/\x1b|\[\d\d?m?$|^\[?\d*m/m);
    expect((await call(`grep -c '31mred' ${/Full log: (\S+)/.exec(text)[1]}`)).text).toMatch(/^300000\n/);
  });

  test("a secret that escape codes have split is masked in the log of a flood", async () => {
    const { call } = await open({ env: { secrets: { TOKEN: "made-up-token" } } });
    const { text } = await call("seq 200000; printf 'made-up\\e[0m-token\\n'; seq 200000");
    expect((await call(`sed -n 200001p ${/Full log: (\S+)/.exec(text)[1]} | od -An -c`)).text).toMatch(
      /^ +\* +\* +\* +\\n/,
    );
  });

  test("a flood leaves a bounded log", async () => {
    const { text, result } = await (await open({ limits: { maxOutputSize: 100_000 } })).call(
      "yes filler | head -c 70000000",
    );
    expect(result).toMatchObject({ exitCode: 0, droppedBytes: 69_900_000 });
    expect(text).toMatch(/\[9995\d{3} lines/);
  });

  test.each([
    ["progress bars", "for i in {1..500}; do printf '\\r\\033[32m%d/500\\033[0m' $i; done; echo", "500/500"],
    ["erases", "printf 'a long line\\r\\033[Kdone\\r\\nab\\bc\\n'", "done\nac"],
    ["redrawn lines", "printf 'a 1\\nb 1\\n\\033[2A\\033[2Ka 2\\n\\033[2Kb 2\\n'", "a 2\nb 2"],
    ["titles and links", "printf '\\033]0;title\\a\\033]8;;http://x\\033\\\\link\\033]8;;\\033\\\\\\n'", "link"],
    ["a NUL", "printf 'a\\0b'", "a\u2400b"],
    [
      "binary data",
      "echo top; head -c 5000 /dev/zero; echo; echo end",
      "top\n[binary data, about 5000 bytes; look at it with xxd, strings or file]\nend",
    ],
  ])("%s come out as a person would see them", async (_, command, shown) => {
    expect((await (await open()).call(command)).text.split("\n\n<cwd>")[0]).toBe(shown);
  });

  test("a split character is whole, live too", async () => {
    const chunks = [];
    const onOutput = ({ text }) => chunks.push(text);
    const { text } = await (await open()).call("printf '\\303'; sleep 0.2; printf '\\251\\n'", {}, { onOutput });
    expect([text[0], chunks.join("")]).toEqual(["é", "é\n"]);
  });

  test("cutting never splits an emoji", async () => {
    const { text } = await (await open()).call("printf x; printf '😀%.0s' {1..40000}; printf y");
    expect(text.isWellFormed() && !text.includes("\ufffd")).toBe(true);
    expect(text).toContain("characters left out");
  });

  test("a secret is masked when it is split by time or by colours, and in the log", async () => {
    const { bash, call } = await open({ env: { secrets: { KEY: "sk-live-123456" } } });
    const chunks = [];
    const split = 'printf %s "${KEY:0:6}"; sleep 0.1; echo "${KEY:6}"';
    const { text, result } = await call(split, {}, { onOutput: (chunk) => chunks.push(chunk.text) });
    expect([text.slice(0, 4), result.stdout, chunks.join("")]).toEqual(["***\n", "***\n", "***\n"]);
    const long = await call('seq 9000; printf "%s\\033[0m%s\\n" "${KEY:0:6}" "${KEY:6}"; seq 9000');
    expect(await bash.fs.readFile(/Full log: (\S+)/.exec(long.text)[1], "utf8")).toContain("9000\n***\n1\n");
  });

  test("a deleted directory is reported, and the shell starts at the root again", async () => {
    const { call, cwd } = await open({ shared: true });
    await call("mkdir d; cd d; rmdir ../d");
    expect(await call("touch x; echo ran")).toMatchObject({
      isError: true,
      text: expect.stringContaining("nothing was run"),
    });
    expect((await call("pwd; ls")).text).toBe(`${cwd}\n\n<cwd>${cwd}</cwd>`);
  });

  test("strict mode ends a call, and does not wedge the shell", async () => {
    const { call } = await open({ shared: true });
    expect((await call("set -e; ls nothing; echo reached")).text).not.toContain("reached");
    expect((await call("set -eu; false")).isError).toBe(true);
    expect((await call("echo here")).text).toMatch(/^here\n/);
  });

  test("one wait_for takes the place of polling", async () => {
    const { start, read, kill } = await open();
    const id = await start("sleep 2; echo ready; sleep 20");
    expect((await read({ shell_id: id, wait_for: "^rea?dy$" })).text).toMatch(/running.*\nMatched: ready\nready$/);
    expect((await read({ shell_id: id })).text).toMatch(/no new output$/);
    expect((await kill({ shell_id: id })).text).toBe(`Job ${id} was killed.`);
  });

  test("a slow call moves to the background undisturbed, and leaves a shared shell free", async () => {
    const { call, read } = await open({ shared: true });
    await call("x=1; mkfifo go");
    const moved = await call("x=2; echo early; read -r word < go; echo $word", { auto_background_after: 0.5 });
    expect(moved).toMatchObject({ isError: false, text: expect.stringMatching(/will not carry over.*early/s) });
    expect((await call("echo $x; echo late > go")).text).toMatch(/^1\n/);
    expect((await read({ shell_id: moved.jobId, wait: true })).text).toBe(
      `Job ${moved.jobId}: exited with code 0\nlate`,
    );
    expect((await call("echo $x")).text).toMatch(/^1\n\n<cwd>/);
  });

  test("its timeout still ends a call that has moved", async () => {
    const { call, read } = await open({ autoBackgroundSecs: 0.1 });
    const { jobId } = await call("sleep 30", { timeout: 700 });
    await expect
      .poll(async () => (await read({ shell_id: jobId })).text, { timeout: 10_000 })
      .toContain("exit code 124");
  });

  test("what & leaves running is adopted, and its end is announced once", async () => {
    const { bash, call } = await open();
    const { text, jobId } = await call("sleep 25 & echo started");
    expect(text).toMatch(new RegExp(`^started\n.*adopted as a job.*Background shell ID: ${jobId}`, "s"));
    await bash.jobs.get(jobId).kill();
    expect((await call("true")).text).toContain(`Background job ${jobId} (sleep 25 & echo started) has ended`);
    expect((await call("true")).text).not.toContain("Background job");
  });
});
