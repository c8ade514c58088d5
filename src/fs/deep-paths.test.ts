import fc from "fast-check";
import { expect, test } from "vitest";
import { agreeWithHost } from "../../test/support/oracle.ts";
import { lacks, run, temporaryDirectory } from "../../test/support/run.ts";
import { MemoryMeter } from "../kernel/memory.ts";
import { MemoryStore } from "./memory-store.ts";
import { MountTable } from "./mount-table.ts";

const DEEP = "level/".repeat(40);

test("a store is asked as seldom about a deep path as about a shallow one", async () => {
  const store = new MemoryStore(new MemoryMeter(Infinity));
  for (let depth = 1; depth <= 500; depth++) store.mkdir("/d".repeat(depth), 0o755);
  const table = new MountTable([
    { path: "/", store: new MemoryStore(new MemoryMeter(Infinity)) },
    { path: "/m", store },
  ]);
  let looks = 0;
  const stat = store.stat.bind(store);
  store.stat = (path) => ++looks && stat(path);
  const walker = { tick() {}, wait: (promise) => promise };
  const place = await table.walk("/m", `./${"d/".repeat(400)}../${"d/".repeat(100)}d`, "follow", walker);
  expect(place.path).toBe(`/m${"/d".repeat(500)}`);
  expect(looks).toBeLessThan(6);
});

test.each([
  ["in memory", () => ({})],
  [
    "on a host mount",
    () => ({
      cwd: "/m",
      filesystem: { mounts: [{ path: "/m", backend: { kind: "host", root: temporaryDirectory() } }] },
    }),
  ],
])("%s, a deep directory that was just used is forgotten once it moves or goes", async (_, options) => {
  const script = `p=${DEEP}; mkdir -p $p; echo 1 > $p/f
    mv level old; mkdir -p $p; ls $p; echo 2 > $p/f; cat $p/f old/\${p#*/}f
    rm -r level; ln -s old level; cat $p/f; realpath --relative-to=. \${p}f | cut -c-9
    cp -r old new; rm $p/f; rmdir $p; test -e $p || find new -type f | wc -l`;
  expect((await run(script, options())).stdout).toBe("2\n1\n1\nold/level\n1\n");
});

test("in memory, a deep directory is closed once one above it is", async () => {
  const { stderr } = await run(`mkdir -p ${DEEP}; ls ${DEEP}.; chmod 600 level; ls ${DEEP}.`);
  expect(stderr).toMatch(/^ls: cannot access .*: Permission denied\n$/);
});

test.skipIf(lacks("realpath"))("deep paths with links and dots lead where they do on the host", async () => {
  const name = fc.constantFrom("a", "a", "b", "up", "side", "f", "..", ".", "", "none");
  const path = fc.array(name, { minLength: 1, maxLength: 7 }).map((names) => `${DEEP}${names.join("/")}`);
  const tree = `mkdir -p ${DEEP}a/{a,b}/{a,b}; (cd ${DEEP}a; : > f; ln -sfn .. up; ln -sfn b/a side)`;
  const scripts = path.map((given) => {
    return `${tree}; realpath -e --relative-to=. ${given} 2>&1; (cd ${given} 2>/dev/null && echo "\${PWD##*level}")`;
  });
  await agreeWithHost(scripts, { numRuns: 100 });
});
