import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { ENGINES, eventually, isRunning, pidsIn, workspace } from "../support/host.ts";
import { CLI, temporaryDirectory, temporaryRepository } from "../support/run.ts";

const UP = "until [ -s up ]; do sleep 0.01; done";

// biome-ignore format: one script to a line
const AS_IN_BASH = [
  // A directory that is renamed or removed
  "mkdir old; cd old; echo hi > f; mv ../old ../new; cat f; read -r x < f; echo $x *; : > g; ls ../new; basename $PWD; basename $(pwd -P)",
  "mkdir -p a/b/c; cd a/b; mv ../../a ../../z; (cd c; basename $(dirname $(dirname $PWD))); cd ..; basename $PWD",
  "mkdir d; cd d; rmdir ../d; mkdir $PWD; touch f; echo $?; echo x > g; echo $?; ls $PWD; cd $PWD; touch h; ls",
  "mkdir d; cd d; rmdir ../d; echo out > ../f; cat ../f; cd ..; ls",
  // Pids
  "(sleep 3 >/dev/null; :) & echo $! > pid; sh -c 'kill $(cat pid)'; wait $!; echo $?; [ -d /proc/$! ] || echo gone",
  "f() { sleep 0.1; echo done; }; f & tail -s 0.01 --pid=$! -f /dev/null; echo after",
  "{ echo $BASHPID > pid; sleep 0.05; } & wait; [ $! = $(cat pid) ] && echo same",
  "(cd . && exec sh -c 'echo $$ > pid') & wait; [ $! = $(cat pid) ] && echo same",
  "{ sleep 3 >/dev/null; :; } & jobs -p | xargs kill -9; wait $!; echo $?",
  "[ -d /proc/$$ ] && ps -o comm= -p $$; (echo $$) | grep -c ^$$",
  "trap 'echo got' USR1; sh -c \"kill -USR1 $$\"; echo after",
  "trap 'echo bye' EXIT; trap 'exit 3' TERM; /bin/kill $$; echo not reached",
  `setsid sh -c 'sleep 30 & echo $! > up; wait' & p=$!; ${UP}; kill -- -$p; wait $p; echo $?; tail -s 0.01 --pid=$(cat up) -f /dev/null`,
  "setsid sh -c 'sleep 0.05; exit 4'; echo $?; nohup setsid sh -c 'echo $$ > pid' & wait; [ $! = $(cat pid) ] && echo same",
  `set -m; (sh -c 'echo $$ > up; exec sleep 30'; :) & ${UP}; kill -- -$!; wait $!; echo $?`,
  ...["$!", "-9 $!", "%1"].map((target) =>
    `sh -c 'sleep 30 >/dev/null & echo $! > up; wait' & ${UP}; kill ${target}; wait; sleep 0.05; ps -o s= -p $(cat up); kill $(cat up)`),
  // Resources
  "ulimit -n 64; sh -c 'ulimit -n; ulimit -Hn'; (ulimit -Sn 32; sh -c 'ulimit -n; ulimit -Hn'); sh -c 'ulimit -n'",
  "[ $(ulimit -Hn) = $(sh -c 'ulimit -Hn') ] && echo same; ulimit -c 0 -f 1; head -c 5000 /dev/zero > f; echo $?; wc -c < f",
  "TIMEFORMAT=%U; { time sh -c 'ulimit -c 0; ulimit -t 1; while :; do :; done'; } 2>&1 | tail -1 | awk '{ print ($1 > 0.6) }'",
];

const MODES = {
  "with no policy": {},
  "approved, in a shared shell": { policy: true, shared: true, approve: () => "once" },
};

describe.runIf(process.platform === "linux")("the shell is a process of the host", () => {
  test.each(AS_IN_BASH)("%s", async (script) => {
    const options = { cwd: temporaryDirectory(), stdio: ["ignore", "pipe", "ignore"], encoding: "utf8" };
    const expected = spawnSync("bash", ["-c", script], { ...options, env: { PATH: process.env.PATH } });
    for (const mode of Object.values(MODES)) {
      const { bash } = await workspace(mode);
      const { stdout, exitCode } = await bash.exec(script, { timeoutMs: 20_000 });
      expect({ stdout, exitCode }).toEqual({ stdout: expected.stdout, exitCode: expected.status });
    }
  });

  test.each([
    ["trusted", (directory) => ({ trustedDirs: [directory] })],
    ["allowed by a rule", () => ({ allow: ["kill", "sleep"] })],
  ])("a script that is %s signals what it has started", async (_, policy) => {
    const directory = temporaryDirectory();
    const { bash } = await workspace({ workspace: directory, policy: policy(directory) });
    const script = "(sleep 1 >/dev/null; :) & p=$!; kill $p; wait $p; echo $?; sleep 9 & kill $!; wait $!";
    expect(await bash.exec(script)).toMatchObject({ stdout: "143\n", exitCode: 143 });
  });

  // In a Node process of its own, which is what a fault here would kill.
  test.each([
    "trap 'echo got' USR2; sh -c 'kill -USR2 $PPID'; bash -c '/bin/kill -USR2 ${PPID}'; echo after",
    "trap 'echo bye; exit 3' TERM; /bin/sh -c 'kill $PPID'; sleep 0.1; echo not reached",
    "sh -c '[ $PPID = $0 ]' $$; echo $?; (bash -ec 'ps -o comm= -p $PPID'; :)",
  ])("a nested shell's parent is the shell in %s", (script) => {
    const options = { cwd: temporaryDirectory(), stdio: ["ignore", "pipe", "ignore"], encoding: "utf8" };
    const { stdout, status } = spawnSync("bash", ["-c", script], options);
    expect(spawnSync(process.execPath, [CLI, "run", "--workspace", ".", script], options)).toMatchObject({
      stdout,
      status,
    });
  });

  test("a pid is gone with its shell", async () => {
    const { bash } = await workspace();
    const pids = pidsIn((await bash.exec("echo $$; (echo $BASHPID)")).stdout);
    await eventually(() => expect(pids.filter(isRunning)).toEqual([]));
  });

  test("a shared shell keeps its pid, its jobs and its limits until it is closed", async () => {
    const { bash } = await workspace({ shared: true });
    const [pid] = pidsIn((await bash.exec("echo $$; ulimit -n 77; { sleep 30; :; } & trap 'echo got' HUP")).stdout);
    const { stdout } = await bash.exec("echo $$; /bin/kill -HUP $$; /bin/kill $!; wait $!; echo $?; sh -c 'ulimit -n'");
    expect(stdout).toBe(`${pid}\ngot\n143\n77\n`);
    await bash.close();
    expect(isRunning(pid)).toBe(false);
  });

  test("a shared shell follows its directory, and does not enter a new one of the same name", async () => {
    const { bash, directory } = await workspace({ shared: true }, { "old/f": "hi\n" });
    await bash.exec("cd old; mv ../old ../new");
    expect(await bash.exec("cat f")).toMatchObject({ stdout: "hi\n", cwd: `${directory}/new` });
    await bash.exec(`rm -r ../new; mkdir ${directory}/new`);
    expect((await bash.exec("touch x")).stderr).toContain("nothing was run");
  });
});

describe.each(ENGINES)("the %s engine", (engine) => {
  test.each(["CRASH", "(CRASH)", "true | CRASH"])("the signal is named after %s", async (form) => {
    const { bash } = await workspace({ engine });
    const { text } = await bash.tools[0].call({
      command: form.replace("CRASH", () => "sh -c 'ulimit -c 0; kill -SEGV $$'"),
    });
    expect(text).toMatch(/Segmentation fault.*Exit code 139/s);
  });

  test("the model sees a terminal's order, and exec keeps the streams apart", async () => {
    const { bash } = await workspace({ engine });
    const command = "sh -c 'echo 1; echo 2 >&2; echo 3'; echo 4 >&2; sh -c 'echo 5 >&2; echo x' >/dev/null";
    for (let round = 0; round < 5; round++) {
      expect((await bash.tools[0].call({ command })).text).toMatch(/^1\n2\n3\n4\n5\n/);
    }
    expect(await bash.exec(command)).toMatchObject({ stdout: "1\n3\n", stderr: "2\n4\n5\n" });
  });

  const START = `git config user.name A; git config user.email a@example.com
    save() { echo $1 > f; git add f; git commit -qm $1; }; save base; git branch other; save ours`;
  const CONFLICT = "git checkout -q other; save theirs";
  const RESOLVE = "echo both > f; git add f";
  test.each([
    [`${CONFLICT}; git rebase -; ${RESOLVE}; git rebase --continue`, "theirs"],
    [`${CONFLICT}; git merge -m merged -; ${RESOLVE}; git merge --continue`, "merged"],
    ["echo more > f; git commit -qa --fixup HEAD; git rebase -i --autosquash other", "ours"],
    ["git -c sequence.editor='sed -i s/^pick/drop/' rebase -i other", "base"],
    ["git -c core.editor='sed -i s/^pick/drop/' rebase -i other", "base"],
    ["GIT_EDITOR='sed -i s/^pick/drop/' git rebase -i other", "base"],
    ["git -c core.editor='sed -i 1s/^/re/' commit --amend", "reours"],
  ])("git needs no editor for %s", async (script, subject) => {
    const { bash } = await workspace({ engine, workspace: temporaryRepository() });
    expect(await bash.exec(`${START}; ${script}`)).toMatchObject({ exitCode: 0 });
    expect((await bash.exec("git log -1 --format=%s")).stdout).toBe(`${subject}\n`);
  });
});
