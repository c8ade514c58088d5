import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CASE_ENVIRONMENT } from "../support/case-files.mjs";
import { lacks, run, temporaryDirectory } from "../support/run.ts";

// biome-ignore format: a table
const DIFFERENCES: [name: string, script: string, bashPrints: string, nacrePrints: string][] = [
  ["No job control", "sleep 5 & kill -STOP $!; sleep 0.2; kill -TERM $!; sleep 0.2; kill -KILL $!; wait $!; echo $?", "137\n", "143\n"],
  ["No history", "history -s one; history", "    1  one\n", ""],
  ["No completion specifications", "complete -W word tool; complete -p tool", "complete -W 'word' tool\n", ""],
  ["Short help", "help cd | grep -c Options", "1\n", "0\n"],
  ["No restricted shell", "set -r; echo $?", "0\n", "2\n"],
  ["No compatibility levels", "shopt -s compat44; echo \"[$BASH_COMPAT]\"", "[44]\n", "[]\n"],
  ["No real-time signals", "trap : RTMIN; echo $?", "0\n", "1\n"],
  ["Resource limits", "(ulimit -f 1; printf '%2000s' x | tee f > /dev/null); wc -c < f", "1024\n", "2000\n"],
  ["No option lists at start-up", "bash -o < /dev/null | grep -c errexit", "1\n", "0\n"],
  ["`sh` is not dash", "sh -c 'echo {a,b}'", "{a,b}\n", "a b\n"],
  ["`extquote` is always on", "shopt -u extquote\necho \"${u:-$'a'}\"", "$'a'\n", "a\n"],
  ["UTF-8 by default", "env -i bash -c 'x=é; echo ${#x}'", "2\n", "1\n"],
  ["Two locales", "LC_ALL=xx_YY.UTF-8 bash -c 'x=é; echo ${#x}'", "2\n", "1\n"],
  ["Quoting in the C locale", "LC_ALL=C x=é; declare -p x", "declare -- x=$'\\303\\251'\n", "declare -- x=\"é\"\n"],
  ["Long expressions", "e=$(printf '1|%.0s' {1..40000}); echo $((${e}1))", "1\n", ""],
  ["Order of the environment", "A=1 B=2 env | grep '^[AB]='", "B=2\nA=1\n", "A=1\nB=2\n"],
  ["No processes in `/proc`", "test -d /proc/$$/fd; echo $?", "0\n", "1\n"],
  ["No `_` in the environment", "env | grep -c '^_='", "1\n", "0\n"],
  ["Coprocesses linger", "coproc C { :; }; wait; echo \"${C_PID+set}\"", "\n", "set\n"],
  ["`wait -n` misses no job", "(exit 3) & sleep 0.5; wait -n; echo $?", "127\n", "3\n"],
  ["A removed directory", "mkdir d; cd d; rmdir ../d; cd .; echo $?", "0\n", "1\n"],
  ["Jobs in a pipeline", "sleep 0.5 & { jobs; } | wc -l", "0\n", "1\n"],
  ["QUIT ends the outermost shell", "kill -QUIT $$; echo alive", "alive\n", ""],
  ["Lines in `$(…)`", "x=$(\necho $LINENO\n); echo $x", "3\n", "2\n"],
  ["`set -v`", "exec 2>&1; set -v\n: `:`", ": `:`\n", ": `:`\n:\n"],
  ["Wording of rare errors", "BASH_XTRACEFD=9 bash -c 'BASH_XTRACEFD=8' 2>&1 | grep -c 'BASH_XTRACEFD: 8'", "1\n", "0\n"],
  ["Status of rare errors", "mapfile '' < /dev/null; echo $?", "2\n", "1\n"],
  ["ERR runs once", "set -E; trap 'echo failed' ERR; true | ((0))", "failed\nfailed\n", "failed\n"],
  ["`$@` as a default", "set -- a:b c; IFS=:; printf '<%s>' ${u-$@}", "<a:b c>", "<a><b><c>"],
  ["`*` beside `@` in quotes", "set -- a b; printf '<%s>' \"${@#x} ${*#x}\"", "<a><b a><b>", "<a><b a b>"],
  ["Replacing up to a quoted `*`", "x='p*q'; echo \"${x/#*\\*/-}\"", "p*q\n", "-q\n"],
  ["Skipped arithmetic never fails", "echo $((0 && 2 ** -1))", "", "0\n"],
  // bash reads past the end of the new word. Just behind it lies a pointer, which differs from run to run.
  ["`getopts` on new arguments", "for i in {1..17}; do getopts a o -aaaaaaaaaaaaaaaaaaaaa; done; getopts x o -x; echo $o", "?\n", "x\n"],
  ["Tildes in POSIX mode", "set -o posix; HOME=/h; echo x=~", "x=~\n", "x=/h\n"],
  ["Quotes in POSIX mode", "set -o posix\necho \"${u-'}'}\"", "''}\n", "'}'\n"],
  ["Length through a nameref", "a=(xy); declare -n r='a[0]'; echo ${#r}", "0\n", "2\n"],
  ["Indirection through a nameref", "w=(x); declare -n r=w; echo ${!r:0:1}", "x\n", "w\n"],
  ["`declare` with a subscript", "declare -r a[1]=x; echo \"[${a[1]}]\"", "[]\n", "[x]\n"],
  ["A move from a variable", "v=1-; (: 3>&$v); echo $?", "1\n", "0\n"],
  ["Local special variables", "f() { local FUNCNAME=x; echo $FUNCNAME; }; f", "f\n", "x\n"],
  ["BASH_ARGC at the top", "shopt -s extdebug; f() { echo ${BASH_ARGC[*]}; }; f a", "1 0\n", "1\n"],
  ["`%Q` with a precision", "printf '[%.Q]' a", "[]", "['']"],
  ["A backslash at the end", "x='a\\b' v='\\'; echo \"${x/$v/-}\"", "a\\b\n", "a-b\n"],
  ["A star before `!(…)`", "[[ a == *!(a) ]]; echo $?", "1\n", "0\n"],
  ["Odd corners of GLOBIGNORE", "mkdir d; touch d/a d/b; GLOBIGNORE='d[/]a'; echo d/*", "d/b\n", "d/a d/b\n"],
  ["Quotes inside a quoted default", "x=1 xy=2; echo \"${u-$x\"y\"}\"", "2\n", "1y\n"],
  ["A local over a temporary variable", "f() { local -x v; }; v=1 f; echo \"[$v]\"", "[1]\n", "[]\n"],
  ["A refused list", "declare -n r=(x); echo \"[$r]\"", "[x]\n", "[]\n"],
  ["A failed `pushd`", "pushd -n nosuch > /dev/null; pushd; dirs +1 | grep -c nosuch", "0\n", "1\n"],
  ["Redirections at exit", "set -e; trap 'echo bye' EXIT; f() { { false; } > /dev/null; }; f", "", "bye\n"],
  ["`alias -p` with operands", "alias -p a=b; alias", "", "alias a='b'\n"],
  ["A here-document inside an alias", "shopt -s expand_aliases\nalias c='cat <<E\nhi\nE\n'\nc", "", "hi\n"],
  ["A nameref with no value", "declare -n r; export r; declare -p r", "declare -n r\n", "declare -nx r\n"],
  ["Braces inside a failed range", "echo {1..{2,3}}", "1..2 1..3\n", "{1..2} {1..3}\n"],
  ["Other users' homes", "[[ ~nobody == /* ]]; echo $?", "0\n", "1\n"],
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
