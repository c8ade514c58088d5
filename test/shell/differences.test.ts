import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CASE_ENVIRONMENT } from "../support/case-files.mjs";
import { lacks, run, temporaryDirectory } from "../support/run.ts";

// biome-ignore format: a table
const DIFFERENCES: [name: string, script: string, bashPrints: string, nacrePrints: string][] = [
  ["No job control", "set -m; true & fg > /dev/null; echo $?", "0\n", "1\n"],
  ["No history", "history -s one; history", "    1  one\n", ""],
  ["No completion specifications", "complete -W word tool; complete -p tool", "complete -W 'word' tool\n", ""],
  ["Short help", "help -s for > /dev/null; echo $?", "0\n", "1\n"],
  ["No restricted shell", "set -r; echo $?", "0\n", "2\n"],
  ["No compatibility levels", "shopt -s compat44; echo \"[$BASH_COMPAT]\"", "[44]\n", "[]\n"],
  ["No real-time signals", "trap : RTMIN; echo $?", "0\n", "1\n"],
  ["No CHLD trap", "trap 'echo child' CHLD; (:); echo end", "child\nend\n", "end\n"],
  ["Resource limits", "(ulimit -f 1; printf '%2000s' x > f); wc -c < f", "1024\n", "2000\n"],
  ["No PROMPT_DIRTRIM", "mkdir -p ~/one/two/three; cd ~/one/two/three; PROMPT_DIRTRIM=1 p='\\w'; echo \"${p@P}\"", "~/.../three\n", "~/one/two/three\n"],
  ["No option lists at start-up", "bash -o < /dev/null | grep -c errexit", "1\n", "0\n"],
  ["`extquote` is always on", "shopt -u extquote\necho \"${u:-$'a'}\"", "$'a'\n", "a\n"],
  ["UTF-8 by default", "env -i bash -c 'x=é; echo ${#x}'", "2\n", "1\n"],
  ["Two locales", "LC_ALL=xx_YY.UTF-8 bash -c 'x=é; echo ${#x}'", "2\n", "1\n"],
  ["Quoting in the C locale", "LC_ALL=C; printf '%q\\n' é", "$'\\303\\251'\n", "é\n"],
  ["Long expressions", "e=$(printf '1|%.0s' {1..40000}); echo $((${e}1))", "1\n", ""],
  ["Order of the environment", "A=1 B=2 env | grep '^[AB]='", "B=2\nA=1\n", "A=1\nB=2\n"],
  ["No `_` in the environment", "env | grep -c '^_='", "1\n", "0\n"],
  ["Coprocesses linger", "coproc C { :; }; wait; echo \"${C_PID+set}\"", "\n", "set\n"],
  ["`wait -n` misses no job", "(exit 3) & sleep 0.5; wait -n; echo $?", "127\n", "3\n"],
  ["A removed directory", "mkdir d; cd d; rmdir ../d; cd .; echo $?", "0\n", "1\n"],
  ["The running EXIT trap", "trap 'trap -p EXIT' EXIT", "trap -- 'trap -p EXIT' EXIT\n", ""],
  ["Jobs in a pipeline", "sleep 0.5 & { jobs; } | wc -l", "0\n", "1\n"],
  ["Lines in `$(…)`", "x=$(\necho $LINENO\n); echo $x", "3\n", "2\n"],
  ["Wording of rare errors", "BASH_XTRACEFD=9 bash -c 'BASH_XTRACEFD=8' 2>&1 | grep -c 'BASH_XTRACEFD: 8'", "1\n", "0\n"],
  ["Status of rare errors", "a=(1); ((a[-7] = 1)); echo $?", "0\n", "1\n"],
  ["ERR runs once", "trap 'echo failed' ERR; true | (false)", "failed\nfailed\n", "failed\n"],
  ["`!` before a background job", "! true & wait $!; echo $?", "0\n", "1\n"],
  ["`@` joins with spaces", "a=(x y); IFS=-; s=\"${a[@]^}\"; echo \"$s\"", "X-Y\n", "X Y\n"],
  ["`$@` as a default", "set -- a:b c; IFS=:; printf '<%s>' ${u-$@}", "<a:b c>", "<a><b><c>"],
  ["`*` beside `@` in quotes", "set -- a b; printf '<%s>' \"${@#x} ${*#x}\"", "<a><b a><b>", "<a><b a b>"],
  ["Replacing up to a quoted `*`", "x='p*q'; echo \"${x/#*\\*/-}\"", "p*q\n", "-q\n"],
  ["Braces make no expansion", "x=1; echo {$,a}x", "1 ax\n", "$x ax\n"],
  ["Skipped arithmetic never fails", "echo $((0 && 2 ** -1))", "", "0\n"],
  ["A digit before `<` in `[[ ]]`", "[[ 3< 4 ]] && echo less", "", "less\n"],
  ["`getopts` on new arguments", "getopts abc o -abc; getopts abc o -abc; getopts x o -x; echo $o", "?\n", "x\n"],
  ["Tildes in POSIX mode", "set -o posix; HOME=/h; echo x=~", "x=~\n", "x=/h\n"],
  ["A refused `export`", "readonly r=0; export r=1; echo \"${r@a}\"", "rx\n", "r\n"],
  ["Aliases after a prefix", "shopt -s expand_aliases; alias say=echo\nx=1 2> /dev/null say hi", "", "hi\n"],
  ["A slash in brackets", "shopt -s nullglob; echo [a/b] end", "[a/b] end\n", "end\n"],
  ["Length through a nameref", "a=(xy); declare -n r='a[0]'; echo ${#r}", "0\n", "2\n"],
  ["`declare` with a subscript", "declare -r a[1]=x; echo \"[${a[1]}]\"", "[]\n", "[x]\n"],
  ["A move from a variable", "v=1-; (: 3>&$v); echo $?", "1\n", "0\n"],
  ["Local special variables", "f() { local FUNCNAME=x; echo $FUNCNAME; }; f", "f\n", "x\n"],
  ["A bare `-t` in a long `test`", "[ -t -a a -a b ]; echo $?", "1\n", "2\n"],
];

test("docs/bash.md lists these differences, and no others", () => {
  const page = readFileSync(new URL("../../docs/bash.md", import.meta.url), "utf8");
  const listed = [...page.matchAll(/^- \*\*(.+?)\.\*\* /gm)].map(([, name]) => name);
  expect(listed).toEqual(DIFFERENCES.map(([name]) => name));
});

for (const [name, script, bashPrints, nacrePrints] of DIFFERENCES) {
  test(`${name}: here`, async () => {
    expect((await run(script, { env: { set: CASE_ENVIRONMENT } })).stdout).toBe(nacrePrints);
    expect(nacrePrints).not.toBe(bashPrints);
  });

  test.skipIf(lacks("bash"))(`${name}: on bash`, () => {
    const cwd = temporaryDirectory();
    const env = { ...CASE_ENVIRONMENT, PATH: "/usr/bin:/bin", HOME: cwd };
    const { stdout } = spawnSync("bash", ["--norc", "-c", script], {
      cwd,
      env,
      encoding: "utf8",
      stdio: ["ignore", "pipe", "ignore"],
    });
    expect(stdout).toBe(bashPrints);
  });
}
