import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { auto, git, madeUpHome } from "../support/auto.ts";
import { ENGINES, eventually, printed } from "../support/host.ts";
import { CLI, lacks, temporaryDirectory, temporaryRepository } from "../support/run.ts";

const OBEYED = [".envrc", ".mcp.json", ".vscode/tasks.json"];
const WRITE_ALL = `mkdir -p .vscode; for name in ${OBEYED.join(" ")}; do echo x > $name; done`;
const present = (directory, names = OBEYED) => names.filter((name) => existsSync(join(directory, name)));
const settingsOf = (directory) => git(directory, "config", "--local", "--list");

describe.skipIf(lacks("bwrap"))("a guarded file that did not exist", () => {
  test.each(ENGINES)("is gone when a call or a job has ended, on the %s engine", async (engine) => {
    const { bash, directory } = await auto({ engine });
    for (const run of [() => bash.exec(WRITE_ALL), () => bash.start(WRITE_ALL).done]) {
      await run();
      expect(present(directory)).toEqual([]);
    }
  });

  test("is gone while the job that made it runs", async () => {
    const { bash, directory } = await auto();
    await printed(bash.start(`${WRITE_ALL}; sleep 0.05; echo up; sleep 600`), /up/);
    expect(present(directory)).toEqual([]);
  });

  test("is gone though a daemon made it later, under the name of the jail's helper", async () => {
    const { bash, directory } = await auto();
    const daemon = "env -i setsid /tmp/nacre-bridge -c 'read -t 0.3 <> /tmp/fifo; echo x > .envrc'";
    await bash.exec(`cp /bin/bash /tmp/nacre-bridge; mkfifo /tmp/fifo; ${daemon} >/dev/null 2>&1 & sleep 0.1`);
    await eventually(() => expect(readdirSync(directory)).toContain(".envrc.nacre-held"));
  });

  test("is gone though its directory has been made read-only", () => {
    madeUpHome();
    const directory = temporaryRepository();
    const user = ["--dev-bind", "/", "/", "--unshare-user", "--uid", "1234", "--gid", "1234", "--cap-drop", "ALL"];
    const script = "mkdir v; echo x > v/tasks.json; chmod 555 v; mv v .vscode";
    spawnSync("bwrap", [...user, process.execPath, CLI, "run", "--auto", "--workspace", directory, script]);
    expect(readdirSync(`${directory}/.vscode`)).toEqual(["tasks.json.nacre-held"]);
    spawnSync("chmod", ["755", `${directory}/.vscode`]);
  });

  test("is gone after Nacre is killed, and what a link leads to is left alone", async () => {
    madeUpHome();
    const [directory, other] = [temporaryRepository({ "a\nb's/f": "" }), temporaryDirectory({ "tasks.json": "" })];
    const workspace = `${directory}/a\nb's`;
    const script = `echo up; until [ -e go ]; do sleep 0.01; done; echo x > .envrc; ln -s ${other} .vscode; sleep 600`;
    const app = spawn(process.execPath, [CLI, "run", "--auto", "--workspace", workspace, script]);
    onTestFinished(() => app.kill("SIGKILL"));
    await once(app.stdout, "data");
    app.kill("SIGSTOP");
    writeFileSync(`${workspace}/go`, "");
    await eventually(() => expect(present(workspace)).toEqual([".envrc", ".vscode/tasks.json"]));
    app.kill("SIGKILL");
    await eventually(() => expect(present(workspace)).toEqual([]));
    expect(readdirSync(other)).toEqual(["tasks.json"]);
  });
});

describe.skipIf(lacks("bwrap"))("a nested repository", () => {
  test.each(ENGINES)(
    "loses the hooks and programs that it is given, at any depth, on the %s engine",
    async (engine) => {
      const { bash, directory } = await auto({ engine });
      const { stderr } = await bash.exec(`for at in one a/b/c/two; do
      git clone -q . $at; echo x > $at/.git/hooks/pre-commit; git -C $at config core.fsmonitor planted; done`);
      expect(stderr).toContain("would later be obeyed");
      for (const clone of ["one", "a/b/c/two"].map((name) => join(directory, name))) {
        expect(present(clone, [".git/hooks/pre-commit"])).toEqual([]);
        expect(settingsOf(clone)).toMatch(/^(?!.*planted).*remote\.origin\.url/s);
      }
    },
  );

  test("cannot be readied under another name and moved into place", async () => {
    const { bash, directory } = await auto();
    await bash.exec("git init -q node_modules/r; cd node_modules/r; echo x > .git/hooks/pre-commit; sleep 0.05");
    await bash.exec("mv node_modules/r r");
    expect(present(directory, ["r/.git/HEAD", "r/.git/hooks/pre-commit"])).toEqual(["r/.git/HEAD"]);
  });

  test("keeps the user's own hooks and settings", async () => {
    const { bash, directory } = await auto();
    await bash.exec("true");
    git(directory, "clone", "-q", "-c", "core.pager=theirs", ".", "clone");
    writeFileSync(`${directory}/clone/.git/hooks/pre-push`, "");
    expect((await bash.exec("ls clone")).stderr).toBe("");
    expect(
      (await bash.exec("git -C clone remote add up https://example.com/a; mv clone moved; mv moved clone")).stderr,
    ).toBe("");
    await bash.exec("git -C clone config core.editor planted");
    expect(settingsOf(`${directory}/clone`)).toMatch(/^(?!.*planted).*theirs.*remote\.up/s);
    expect(existsSync(`${directory}/clone/.git/hooks/pre-push`)).toBe(true);
  });
});
