// Each case runs in a Node process with a small heap, which it would overflow if a stored piece kept its whole text.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { session } from "./support/run.ts";

const LIBRARY = new URL("../dist/index.js", import.meta.url).href;

async function inSmallHeap(body, ...args) {
  const source = `import { createBash } from "${LIBRARY}"; const args = process.argv.slice(1); ${body}`;
  const flags = ["--expose-gc", "--max-old-space-size=192", "--input-type=module", "-e", source, "--"];
  return JSON.parse((await promisify(execFile)(process.execPath, [...flags, ...args])).stdout);
}

const STORES = [
  'h+=("$piece")',
  "declare v$n=$piece",
  "declare v$n=${c:0:2000}; declare v$n=${c%%:*}",
  "long+=$piece",
  'long="$piece $long"',
  "map[long]+=$piece",
  "map[${c%%:*}$n]=1; unset 'map[none]'",
  "declare -A m$n; declare -n m=m$n; m[$piece]=1; unset -n m",
  'declare "${c%% *}=1"',
  'set -- "$@" "$piece"',
  "alias a$n=$piece",
  'eval "f$n() { echo a-word-of-some-length; } #$c"',
  "hash -p $piece p$n",
  '[[ $c =~ ^[a-z_0-9]+ ]]; h+=("${BASH_REMATCH[0]}")',
  'read -r v$n _ <<< "$c"',
  'words=($c); h+=("${words[0]}")',
  "ln -s $piece $piece",
  "pushd -n $piece > /dev/null",
].map((store) => store.replaceAll("$piece", "${c%% *}"));

test("a stored piece does not keep the text that it was cut from", async () => {
  const growth = await inSmallHeap(
    `const growth = {};
    for (const store of args) {
      const bash = await createBash({ shared: true, files: { "/tmp/f": "y".repeat(2000) + ":" + "x".repeat(1e6) } });
      await bash.exec("declare -A map; long=$(seq 1000); map[long]=$long");
      const heapAfter = async (calls) => {
        for (let i = 0; i < calls; i++) {
          const { stderr } = await bash.exec("((++n)); c=$(echo -n a_first_word_$n' '; cat /tmp/f); " + store);
          if (stderr) throw new Error(store + ": " + stderr);
        }
        gc();
        return process.memoryUsage().heapUsed / 1e6;
      };
      const before = await heapAfter(2);
      growth[store] = (await heapAfter(12)) - before;
      await bash.close();
    }
    console.log(JSON.stringify(growth));`,
    ...STORES,
  );
  expect(Object.entries(growth).filter(([, megabytes]) => megabytes > 5)).toEqual([]);
}, 60_000);

test.each([
  "awk '/^a/ { a[NR] = substr($0, 1, 40) } END { print length(a) }'",
  'awk \'/^a/ { split($0, p, "_or"); a[NR] = p[1] "!" } END { print length(a) }\'',
  "awk '/^a/ { s = s substr($0, 1, 40) } END { print length(s) / 40 }'",
  "sed -n '/^a/H; ${x;p}' | grep -c .",
])(
  "%s keeps only the pieces of 300 MB",
  async (filter) => {
    const script = `yes "$(printf 'a_first_line_of_forty_characters_or_more\\n%065000d')" | head -n 10000 | ${filter}`;
    const body = `const bash = await createBash(); console.log(JSON.stringify((await bash.exec(args[0])).output));`;
    expect(await inSmallHeap(body, script)).toBe("5000\n");
  },
  60_000,
);

test.each(["seq inf | awk '{ a[$0] = $0 }'", "grep x /dev/zero"])(
  "a full heap stops %s, and not its neighbours",
  async (script) => {
    const statuses = await inSmallHeap(
      `const [greedy, modest] = await Promise.all([Infinity, 1e7].map((maxMemorySize) => createBash({ limits: { maxMemorySize } })));
    const neighbours = [1, 2].map(() => modest.start("while :; do x=$(seq 2000); done"));
    const { stderr } = await greedy.exec(args[0]);
    await modest.exec("sleep 0.2");
    console.log(JSON.stringify([stderr, ...neighbours.map(({ status }) => status)]));
    await modest.close();`,
      script,
    );
    expect(statuses).toEqual([expect.stringContaining("nearly full"), "running", "running"]);
  },
  60_000,
);

test("positional parameters count for as long as they are kept", async () => {
  const bash = await session({ shared: true, limits: { maxMemorySize: 1e6 } });
  await bash.exec('printf -v x %300000s; set -- "$x" "$x"; unset x');
  expect((await bash.exec("printf -v y %450000s")).status).toBe("limit");
  await bash.exec("set --");
  expect((await bash.exec("printf -v y %450000s")).status).toBe("exited");
});

test("the default limits allow a loop over 20,000 rows", async () => {
  const bash = await session();
  expect((await bash.exec("seq 20000 | while read -r n; do echo $n; done | wc -l")).output).toBe("20000\n");
});
