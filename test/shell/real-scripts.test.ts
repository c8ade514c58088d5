// Scripts that others wrote for bash. Each is sourced, so that the built-in interpreter runs it and not the host's bash.
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { lacks, run, temporaryDirectory } from "../support/run.ts";

const ENVIRONMENT = { PATH: "/usr/bin:/bin", LC_ALL: "C.UTF-8", TZ: "UTC" };
const AUTOCONF_SCRIPTS = "/usr/share/autoconf/build-aux";
const TIMEOUT_MS = 180_000;

/** Runs the script here and on bash, each in a directory of its own, and gives the output that they must agree on. */
async function agreedOutput(script: string, files = {}): Promise<string> {
  const [theirs, ours] = [temporaryDirectory(files), temporaryDirectory(files)];
  const text = `exec 2>&1; ${script}`;
  const env = { ...ENVIRONMENT, HOME: theirs };
  const wanted = spawnSync("bash", ["--norc", "-c", text], {
    cwd: theirs,
    env,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe"],
  });
  const got = await run(text, { workspace: ours, policy: false, env: { kind: "empty", set: { ...env, HOME: ours } } });
  const output = got.stdout.replaceAll(ours, "HERE");
  expect(output).toBe(wanted.stdout.replaceAll(theirs, "HERE"));
  expect(got.exitCode).toBe(wanted.status);
  return output;
}

test.skipIf(lacks("/usr/bin/python3"))(
  "a Python venv is activated and deactivated",
  { timeout: TIMEOUT_MS },
  async () => {
    const output = await agreedOutput(`
    show() { echo "$PATH|\${VIRTUAL_ENV-none}|\${PS1-none}|$(command -v python3)|$(type -t deactivate)"; }
    python3 -m venv --without-pip venv
    PS1='$ '; show
    source venv/bin/activate; show
    python -c 'import sys; print(sys.prefix)'
    deactivate; show`);
    expect(output).toContain(
      "HERE/venv/bin:/usr/bin:/bin|HERE/venv|(venv) $ |HERE/venv/bin/python3|function\nHERE/venv\n",
    );
    expect(output).toMatch(/\n\/usr\/bin:\/bin\|none\|\$ \|\/usr\/bin\/python3\|\n$/);
  },
);

const SHUNIT_TESTS = `
oneTimeSetUp() { scratch=$SHUNIT_TMPDIR/scratch; }
setUp() { echo one > "$scratch"; }
testEquals() { assertEquals 'a b' "$(echo a b)"; assertNotNull "$scratch"; }
testFile() { assertTrue "[ -s '$scratch' ]"; assertContains "$(cat "$scratch")" ne; }
testLineNumber() { \${_ASSERT_EQUALS_} '"sums differ"' 3 $((1 + 1)); }
testSkipped() { startSkipping; assertFalse 0; }
SHUNIT_PARENT=./suite.sh SHUNIT_COLOR=none
. /usr/bin/shunit2
`;

test.skipIf(lacks("shunit2"))("a test file that sources shunit2", { timeout: TIMEOUT_MS }, async () => {
  const output = await agreedOutput(". ./suite.sh", { "suite.sh": SHUNIT_TESTS });
  expect(output).toContain("ASSERT:[6] sums differ expected:<3> but was:<2>");
  expect(output).toContain("Ran 4 tests.");
});

const CONFIGURE_AC = `AC_INIT([demo], [1.2], [bugs@example.com])
AC_ARG_ENABLE([colour], [AS_HELP_STRING([--enable-colour], [use colour])])
AC_ARG_WITH([greeting], [AS_HELP_STRING([--with-greeting=TEXT], [what to say])])
AS_IF([test "x$enable_colour" = xyes], [AC_DEFINE([COLOUR], [1], [Use colour.])])
AC_DEFINE_UNQUOTED([GREETING], ["$with_greeting"], [What to say.])
AC_SUBST([with_greeting])
AC_MSG_NOTICE([run by $unexported])
AC_PROG_AWK
AC_PROG_SED
AC_PROG_GREP
AC_PROG_LN_S
AC_CHECK_PROGS([PAGER], [no-such-pager cat])
AC_CONFIG_HEADERS([config.h])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
`;

test.skipIf(lacks("autoconf"))("a configure script made by autoconf", { timeout: TIMEOUT_MS }, async () => {
  const source = temporaryDirectory({ "configure.ac": CONFIGURE_AC });
  const files = {
    configure: execFileSync("autoconf", ["--output=-"], { cwd: source, encoding: "utf8" }),
    "config.h.in": "#undef COLOUR\n#undef GREETING\n#undef PACKAGE_STRING\n",
    "Makefile.in": "prefix = @prefix@\nAWK = @AWK@\nPAGER = @PAGER@\nGREETING = @with_greeting@\n",
  };
  // Without the second variable, configure would hand itself over to a shell of the host.
  const output = await agreedOutput(
    `BASH_ARGV0=./configure _as_can_reexec=no CONFIG_SHELL=/bin/bash unexported='this shell'
    (. ./configure --help)
    (. ./configure --no-such-option)
    (. ./configure --prefix=/opt/demo --enable-colour --with-greeting="it's me")
    rm Makefile config.h; (BASH_ARGV0=./config.status; . ./config.status)
    cat Makefile config.h config.status`,
    files,
  );
  expect(output).toContain("run by this shell");
  expect(output).toContain("prefix = /opt/demo\n");
  expect(output).toContain('#define GREETING "it\'s me"');
});

/** Each is run as `call ARGUMENT...`. */
const DEBIAN_SCRIPTS = [
  {
    path: `${AUTOCONF_SCRIPTS}/config.sub`,
    script:
      "for name in amd64-linux arm-none-eabi i686-w64-mingw32 sun4 riscv64 a-b-c-d-e nothing; do call $name; done",
    shows: "x86_64-pc-linux-gnu",
  },
  { path: `${AUTOCONF_SCRIPTS}/config.guess`, script: "call; call --version; call extra", shows: "-linux-" },
  {
    path: `${AUTOCONF_SCRIPTS}/install-sh`,
    script: `echo text > 'a file'; call -d x/y/z; call -m 640 'a file' x/new/b; call -t x 'a file'; call missing x
      find x -printf '%p %m\\n' | sort`,
    shows: "x/new/b 640",
  },
  {
    path: "/usr/bin/zgrep",
    script: `printf '%s\\n' one "it's two" three | tee plain | gzip > packed.gz
      call -n "it's" packed.gz plain; call -ic -e ONE -e three packed.gz; call -l four plain; call -r x`,
    shows: "packed.gz:2:it's two",
  },
  {
    path: "/usr/bin/gzexe",
    script: `printf '#!/bin/sh\\necho unpacked\\n' > tool; chmod +x tool; call tool; ./tool; call -d tool; cat tool; call none`,
    shows: "\nunpacked\n",
  },
  {
    path: "/usr/bin/savelog",
    script:
      "for turn in 1 2 3 4; do echo $turn > app.log; call -q -t -c 3 -m 600 app.log; done; stat -c '%n %a' app*; zcat *.gz",
    shows: "app.log.2.gz",
  },
];

for (const { path, script, shows } of DEBIAN_SCRIPTS) {
  test.skipIf(lacks(path))(path, { timeout: TIMEOUT_MS }, async () => {
    expect(readFileSync(path, "utf8").split("\n").length).toBeGreaterThan(200);
    const output = await agreedOutput(`call() { (BASH_ARGV0=${path}; . ${path}); echo "status $?"; }\n${script}`);
    expect(output).toContain(shows);
  });
}
