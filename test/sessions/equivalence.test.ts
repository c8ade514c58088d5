import fc from "fast-check";
import { expect, test } from "vitest";
import { createBash } from "../../src/index.ts";
import { directoryStore } from "../../src/node/stores/directory.ts";
import { temporaryDirectory } from "../support/run.ts";

// F and G stand for files, V and W for variables, and T for a word.
// biome-ignore format: a table
const STEPS = [
  "echo T > F", "echo T >> F", "seq 60000 >> F", "truncate -s 300000 F", "truncate -s 3 F", "echo T 1<> F", "mkdir -p F",
  "rm -rf F", "mv F G", "cp -a F G", "ln F G", "ln -s F G", "chmod 500 F", "chmod 755 F", "touch -d 2001-02-03 F",
  "mkdir -p F; (cd F && touch n{1..130})", "rm -f F/n[1-6]*", "cd F", "cd", "cd -", "pushd F", "popd", "umask 027",
  "V=T", "V+=T", "V=(T T)", "V[9223372036854775806]=T", "V[7]=T", "unset 'V[0]'", "declare -A V; V[T]=1; V[k]=T",
  "declare -i V=3", "declare -u V", "declare -n V=W", "readonly V", "export V", "export -n V", "unset V", "declare V",
  "unset RANDOM", "RANDOM=4; : $RANDOM", "IFS=:", "unset IFS", "unset HOME; export HOME=/tmp", "LC_ALL=C", "GLOBIGNORE=a",
  "f() { local V=T; echo $LINENO\n\n  missing $(echo $LINENO)\n}", "f() { cat <<E | rev\n$V é\nE\n}; export -f f",
  "f() { case $1 in a|b) ((V++));& *) [[ $V =~ ^(a| b) ]] && for i in 1; do echo ${W:-T}; done;; esac >&2; }", "f", "unset -f f",
  "f() { case esac in (esac) if cat <<E; then echo T; fi;; esac\n$V\nE\n>F for; }", "f() (cat <<-A | cat - <(echo T)\n\t1\nA\n) 2>&1",
  "alias l='echo T'", "unalias -a", "trap 'echo caught $LINENO' ERR", "trap '' INT", "set -o pipefail", "set -u", "set -a",
  "shopt -s nullglob extglob", "set -- T T", "shift", "getopts ab o -ab", "false | true", "enable -n echo", "ulimit -n 99",
  "(exit 3) & wait", "[[ ab =~ (a)(b) ]]", "set -o posix", "BASH_ARGV0=me",
];
const LOOK = `echo "$? $_ \${PIPESTATUS[*]} $- $0 $# $* \${!-} $$ \${BASH_REMATCH[*]-} $OPTIND"; declare -p a b SHLVL; declare -f; f a; l
  env; alias; trap; set +o; shopt; umask; dirs; ulimit -n; enable -n; getopts ab o -ab; echo $o
  find /home /tmp -printf '%p %y %m %n %s %i %l\\n'; find /home /tmp ! -newermt 2002-01-01; find /home -type f -exec cksum {} +`;

const file = fc.constantFrom("a", "b", "d", "d/a", "/tmp/x", "$'\\xff é'");
const variable = fc.constantFrom("a", "b", "SHLVL");
const word = fc.constantFrom("x", "1", "$'\\xfe\\n'", '""', "é");
const step = fc
  .record({ text: fc.constantFrom(...STEPS), F: file, G: file, V: variable, W: variable, T: word })
  .map(({ text, ...words }) => text.replace(/\b[FGVWT]\b/g, (name) => words[name]));
const scripts = fc.array(
  fc.array(step, { minLength: 2, maxLength: 7 }).map((steps) => steps.join("\n")),
  { minLength: 2, maxLength: 6 },
);

const OPTIONS = { shared: true, env: { secrets: { KEY: "made-up-secret" } } };

/** Each gives the session that is to make the next call. */
const WAYS = {
  "a snapshot and a restore": async (bash) => createBash({ ...OPTIONS, restore: await bash.snapshot() }),
  "a fork": (bash) => bash.fork(),
  "opening it from its store": (_, options) => createBash(options),
};

test.each(Object.keys(WAYS))("any script answers the same after %s", async (way) => {
  const store = way.endsWith("its store") ? directoryStore(temporaryDirectory()) : undefined;
  let count = 0;
  const property = fc.asyncProperty(scripts, async (all) => {
    const options = store ? { ...OPTIONS, store, session: String(count++) } : OPTIONS;
    const plain = await createBash(OPTIONS);
    let moved = await createBash(options);
    for (const script of [...all, LOOK]) {
      const [expected, got] = [await plain.exec(script), await moved.exec(script)];
      expect({ ...got, durationMs: 0 }).toEqual({ ...expected, durationMs: 0 });
      const next = await WAYS[way](moved, options);
      await moved.close();
      moved = next;
    }
    await Promise.all([plain.close(), moved.close()]);
  });
  await fc.assert(property, { seed: 16, numRuns: store ? 30 : 120 });
});
