import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { eventually, isRunning, pidsIn, printed, stubEnv, workspace } from "../support/host.ts";
import { lacks, temporaryDirectory } from "../support/run.ts";

// biome-ignore format: one script to a line
const AS_IN_BASH = [
  // Input that a program does not read
  "seq 3 | while read -r n; do /bin/echo $n; done",
  "printf 'a\\nb\\nc\\n' | while read -r n; do /bin/echo $n; done",
  "while read -r n; do /bin/echo $n; done <<E\na\nb\nE",
  "seq 40000 | { read -r a; /bin/true; read -r b; /bin/true | /bin/true; echo $a $b; wc -l; }",
  "seq 5 > f; { head -1; cat; } < f",
  "seq 5 > f; { read -r a; head -2; read -r b; echo $a $b; cat; } < f",
  "seq 5 > f; exec 3< f; read -r a <&3; head -1 <&3; read -r b <&3; echo $a $b",
  "{ dd bs=1 count=2 status=none; read -r rest; echo \"+$rest\"; } <<< abcde",
  "echo x | diff <(sleep 0.05; echo y) -",
  "exec 3<<< $'a\\nb'; sleep 0.2 & sleep 0.05; read -r x <&3; cat <&3; echo $x; wait",
  "cat <<< $(seq 50000) | head -1",
  // Shared offsets and descriptors
  "{ echo a; /bin/echo b; echo c; /bin/echo d; } > f; cat f",
  "echo a > f; { /bin/echo b; echo c; } >> f; cat f",
  "echo abcdef > f; { printf X; env printf Y; printf Z; } 1<> f; cat f",
  "exec 3> f; sh -c 'sleep 0.05; echo b >&3' & echo a >&3; wait; echo c >&3; cat f",
  "sh -c 'echo three >&3; echo nine >&9' 3> f 9>&1; cat f",
  "sh -c 'echo 1; echo 2 >&2; echo 3; echo 4 >&2' 2>&1",
  "x=$(sh -c 'echo 1; echo 2 >&2; (sleep 0.05; echo 3) &' 2>&1); echo $x",
  "{ echo a; /bin/echo b; echo c; seq 30000; echo d; } | sed -n '1,3p;$p'",
  "p=$(sleep 30 >/dev/null 2>&1 & echo $!); kill $p; echo $?",
  "seq 3 | tee >(wc -l > n) > /dev/null; until [ -s n ]; do sleep 0.01; done; cat n",
  "while :; do echo y; done | head -1",
  "yes | { read -r y; echo $y; }; echo ${PIPESTATUS[@]}",
  "for i in {1..3000}; do printf '%099d\\n' $i; done | { sleep 0.05; wc -c; }",
  "head -c 5 < /dev/zero | od -c; /bin/echo x 2>/dev/null > /dev/full || echo failed",
  "sh -c '[ -p /dev/stdin ] || echo no pipe; [ -t 1 ] || echo no terminal'",
  "cat <&-; echo $?; /bin/echo a >&-; echo $?; sh -c 'echo b; echo c >&2 || echo closed' 2>&-",
  // FIFOs of the host
  "mkfifo p; echo a > p & read -r x < p; echo $x; /bin/echo b > p & cat < p; : > p & cat < p; wait",
  "mkfifo p; cat p & seq 3 > p; wait; exec 3<> p; echo a >&3; head -1 <&3; read -r -t 0.05 x <&3; echo $?",
  // What reaches a program
  "umask 027; touch f; mkdir d; stat -c %a f d; ls nothing 2>&1",
  "umask 0; : > f; stat -c %a f",
  "(exec -a other sh -c 'echo $0')",
  "X=$'\\xff\\n' sh -c 'printf %s \"$X\" \"$1\"' - $'a\\xe9\\'b' | od -An -tx1",
  "mkdir $'\\xff'; cd $'\\xff'; : > $'\\xfe'; ls | od -An -tx1; echo * | od -An -tx1",
  "printf '#!/bin/sh\\necho $0 $1\\n' > s; chmod +x s; ./s a",
  "echo 'a=(1 2); echo ${a[1]}' > s; chmod +x s; ./s",
  "printf '#!/no/such\\n' > s; chmod +x s; ./s 2>/dev/null; echo $?; chmod -x s; ./s 2>/dev/null; echo $?",
  "printf '#!/no/such\\n' > s; chmod +x s; ./s 2>&1 | grep -o './s: .*'",
  "/bin/true $(printf %0200000d 0) 2>/dev/null; echo $?",
  "mkdir -p a/b; cd a/b; rm -r ../../a; /bin/echo here; touch x; echo $?; ls -A ../..",
  "cat < .; echo $?",
  // Signals
  "sh -c 'kill -TERM $$' 2>/dev/null; echo $?; sh -c 'exit 255'; echo $?",
  "trap '' TERM HUP; sh -c 'kill $$; kill -HUP $$; echo alive'; trap '' PIPE; yes | head -1; echo ${PIPESTATUS[0]}",
  "node -e 'process.on(`SIGINT`, () => process.exit(4)); fs.writeFileSync(`up`, ``); setInterval(() => {}, 99)' & until [ -e up ]; do sleep 0.01; done; kill -INT $!; wait $!; echo $?",
  "sleep 30 & kill $!; wait $!; echo $?",
  "cd . && sleep 30 >/dev/null & ps -o pid= -p $!,$$ | wc -l; /bin/kill $!; wait $!; echo $?; ps -p $! >/dev/null; echo $?",
  "cd . && sleep 30 & until pgrep -P $! >/dev/null; do sleep 0.01; done; pkill -P $!; wait $!; echo $?",
  "sleep 30 & sleep 0.1; pkill -P $$; wait $!; echo $?",
  "sleep 30 & kill -9 $!; wait $! 2>/dev/null; echo $?",
  "sleep 30 & echo $! > pid; sh -c 'kill $(cat pid)'; wait $!; echo $?",
  "sh -c 'echo $$ > pid' & wait; [ $! = $(cat pid) ] && echo same",
  "sh -c 'trap \"echo got; exit 3\" USR1; : > up; while :; do sleep 0.01; done' & until [ -e up ]; do sleep 0.01; done; kill -USR1 $!; wait $!; echo $?",
];

describe.skipIf(lacks("bash"))("a workspace answers as bash does", () => {
  test.each(AS_IN_BASH)("%s", async (script) => {
    const options = { cwd: temporaryDirectory(), stdio: ["ignore", "pipe", "ignore"], encoding: "utf8" };
    const expected = spawnSync("bash", ["-c", script], { ...options, env: { PATH: process.env.PATH } });
    const { bash } = await workspace({ env: { kind: "allow", vars: ["PATH"] } });
    const { stdout, exitCode } = await bash.exec(script, { timeoutMs: 20_000 });
    expect({ stdout, exitCode }).toEqual({ stdout: expected.stdout, exitCode: expected.status });
  });
});

test("supplied input reaches programs, and what they leave reaches the shell", async () => {
  const { bash } = await workspace();
  const result = await bash.exec("/bin/true; read -r a; echo $a; tr b B", { stdin: "a\nb\n" });
  expect(result.stdout).toBe("a\nB\n");
});

test("a program that is not read is held back", async () => {
  const { bash } = await workspace();
  const result = await bash.exec("sh -c 'head -c 5000000 /dev/zero; : > done' | { sleep 0.2; ls; wc -c; }");
  expect(result.stdout).toBe("5000000\n");
});

test("a FIFO that nobody opens blocks only its script", async () => {
  const { bash } = await workspace();
  await bash.exec("mkfifo p q");
  const results = await Promise.all(
    ["read x < p", "echo x > q"].map((script) => bash.exec(script, { timeoutMs: 100 })),
  );
  expect(results.map(({ status }) => status)).toEqual(["timeout", "timeout"]);
});

test("a built-in utility stands in where the host lacks one", async () => {
  const { bash } = await workspace({ env: { set: { PATH: temporaryDirectory() } } });
  expect((await bash.exec("echo ab | rev")).stdout).toBe("ba\n");
});

test("a script may choose its own editor", async () => {
  const { bash } = await workspace();
  const { stdout } = await bash.exec("EDITOR=mine git var GIT_EDITOR; printenv GIT_TERMINAL_PROMPT CI");
  expect(stdout).toBe("mine\n0\n");
});

test("the user's own pager and editor are set aside, and the app's are not", async () => {
  for (const name of ["PAGER", "EDITOR", "VISUAL"]) stubEnv(name, "theirs");
  const { bash } = await workspace({ env: { kind: "inherit", set: { GIT_PAGER: "chosen" } } });
  expect((await bash.exec("printenv PAGER EDITOR VISUAL GIT_PAGER")).stdout).toBe("cat\nfalse\nchosen\n");
});

test("bash, sh and scripts are the host's", async () => {
  const { bash } = await workspace();
  const script = "echo 'ps -o pid= -p $$' > s; bash s; sh s; sed '1i #!/bin/bash' s > t; chmod +x t; ./t";
  expect((await bash.exec(script)).stdout).toMatch(/^( *\d+\n){3}$/);
});

test("killing a job reaches a program's descendants, and the kill builtin the program alone", async () => {
  const child = "trap 'echo child USR1' USR1; trap 'echo child TERM; exit' TERM; : > up; while :; do sleep 0.01; done";
  const parent = "trap 'echo got' USR1; trap : TERM; sh child & wait; wait; wait";
  const { bash } = await workspace({}, { child, parent });
  const job = bash.start("sh parent & until [ -e up ]; do sleep 0.01; done; kill -USR1 %1; wait");
  await printed(job, /got/);
  expect((await job.kill()).stdout).toBe("got\nchild TERM\n");
});

describe.skipIf(process.platform !== "linux")("on Linux", () => {
  test.each([
    ["its variable", "setsid sh -c 'echo $$ > pid; exec sleep 60' >/dev/null 2>&1"],
    ["its output", "env -i setsid sh -c 'echo $$ > pid; exec sleep 60'"],
  ])("a daemon is known by %s", async (_, daemon) => {
    const { bash } = await workspace({}, { start: `${daemon} &\nuntil [ -s pid ]; do sleep 0.01; done` });
    const pids = pidsIn((await bash.exec("sh start; cat pid")).stdout);
    expect(pids.map(isRunning)).toEqual([true]);
    await bash.close();
    expect(pids.map(isRunning)).toEqual([false]);
  });

  test("two programs in a pipeline hold the same pipe", async () => {
    const { bash } = await workspace();
    const { stdout } = await bash.exec(`sh -c 'until [ -e up ]; do sleep 0.01; done; readlink /proc/self/fd/1' |
      sh -c ': > up; cat; readlink /proc/self/fd/0'`);
    expect(stdout).toMatch(/^(pipe:\[\d+\]\n)\1$/);
  });

  test("an idle session holds no descriptor and no process", async () => {
    const { bash } = await workspace();
    const children = () => readFileSync(`/proc/self/task/${process.pid}/children`, "latin1").split(" ").length;
    const held = () => readdirSync("/proc/self/fd").length + children();
    const before = held();
    await bash.exec("seq 3 | cat; cat <<< a; sleep 30", { timeoutMs: 300 });
    await eventually(() => expect(held()).toBeLessThanOrEqual(before));
  });
});

test("what one program leaves running does not write into the next one's output", async () => {
  const { bash } = await workspace();
  await bash.exec("sh -c 'until [ -e go ]; do sleep 0.01; done && echo late && : > done &'");
  const next = await bash.exec("sh -c ': > go; until [ -e done ]; do sleep 0.01; done; echo mine'");
  expect([next.stdout, (await bash.jobs.list()[0].done).stdout]).toEqual(["mine\n", "late\n"]);
});

test("a session that is never closed does not keep Node alive", () => {
  const app = `const { createBash } = await import(${JSON.stringify(new URL("../../dist/index.js", import.meta.url))});
    const bash = await createBash({ workspace: ${JSON.stringify(temporaryDirectory())}, policy: false });
    console.log((await bash.exec("seq 2 | cat")).stdout);`;
  expect(execFileSync(process.execPath, ["--input-type=module", "-e", app], { encoding: "utf8" })).toBe("1\n2\n\n");
});

test("a crash is reported on the shell's stderr", async () => {
  const { bash } = await workspace();
  const result = await bash.exec("sh -c 'ulimit -c 0; kill -SEGV $$'; exit");
  expect(result).toMatchObject({ stdout: "", stderr: expect.stringContaining("Segmentation fault"), exitCode: 139 });
});

test("programs run from a worker thread, which keeps a list of its descriptors", () => {
  const body = `import(${JSON.stringify(new URL("../../dist/index.js", import.meta.url))}).then(async ({ createBash }) => {
    const bash = await createBash({ workspace: ${JSON.stringify(temporaryDirectory())}, policy: false });
    for (const n of [1, 2, 3]) console.log((await bash.exec('x=$(seq 99999); echo "$x" | wc -l')).stdout.trim());
    await bash.close();
  })`;
  const app = `new worker_threads.Worker(${JSON.stringify(body)}, { eval: true })`;
  const { stdout, stderr } = spawnSync(process.execPath, ["-e", app], { encoding: "utf8" });
  expect([stdout, stderr]).toEqual(["99999\n".repeat(3), ""]);
});
