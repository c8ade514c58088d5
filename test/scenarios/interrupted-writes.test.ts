import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, test } from "vitest";
import { createBash } from "../../src/index.ts";
import { temporaryDirectory } from "../support/run.ts";

// Each command replaces `f`, whose old contents are also in `old`.
const SETUP = `seq -f %0500g 3000 > old; seq -f %0500g 3001 | tac > src; mkdir x; cp src x/f; tar cf f.tar -C x f; (cd x; zip -q0 ../f.zip f)
  gzip -1 < src > f.gz; tar cf old.tar old`;
const COMMANDS = [
  ["sort -r -o f f"],
  ["ln f link; sort -r -o f f"],
  ["shuf --random-source=f.tar -o f f"],
  ["uniq src f"],
  ["iconv -f utf8 -t utf16le -o f f"],
  ["cp src f"],
  ["cp --remove-destination src f"],
  ["cp -b src f"],
  ["install src f"],
  ["cp src /tmp/new; mv /tmp/new f"],
  ["tar xf f.tar"],
  ["tar cf f src"],
  ["tar rf f src", "old.tar"],
  ["unzip -qo f.zip"],
  ["gunzip -fk f.gz"],
  ["sed -i s/1/x/ f"],
  ["sed -i.bak s/1/x/ f"],
  ["awk -i inplace NR%2 f"],
];

describe.each(["memory", "host"])("in a %s mount", (kind) => {
  async function open() {
    const backend = kind === "host" ? { kind, root: temporaryDirectory() } : { kind };
    return createBash({ cwd: "/w", filesystem: { mounts: [{ path: "/w", backend }] } });
  }

  test.each(COMMANDS)(
    "a stopped `%s` leaves the old file or the new",
    { timeout: 60_000 },
    async (command, old = "old") => {
      const bash = await open();
      const reset = () => bash.exec(`rm -f f link; cat ${old} > f`);
      const state = async () => (await bash.exec("md5sum < f; ls -A | grep nacre")).stdout;
      await bash.exec(SETUP);
      await reset();
      const before = await state();
      const start = performance.now();
      expect(await bash.exec(command)).toMatchObject({ exitCode: 0, stderr: "" });
      const duration = performance.now() - start;
      const after = await state();
      expect(after).not.toBe(before);
      for (const share of [0.2, 0.5, 0.8, 0.95]) {
        await reset();
        await bash.exec(command, { signal: AbortSignal.timeout(Math.ceil(duration * share)) });
        expect([before, after]).toContain(await state());
      }
      await bash.close();
    },
  );

  test("a copy that is killed while it waits for its source leaves the old file", async () => {
    const bash = await open();
    const script = "echo old > f; timeout 0.2 cp <(seq 400000; sleep 1) f; cat f; ls -A";
    expect((await bash.exec(script)).stdout).toBe("old\nf\n");
    await bash.close();
  });
});

test("a copy that meets the memory limit leaves the old file, and gives the memory back", async () => {
  const bash = await createBash({ limits: { maxMemorySize: 8_000_000 } });
  for (const size of ["9M", "5M"]) {
    await bash.exec("echo old > f");
    expect((await bash.exec(`cp <(head -c ${size} /dev/zero) f`)).exitCode).not.toBe(0);
    expect((await bash.exec("cat f; head -c 6M /dev/zero > g && rm g && ls -A")).stdout).toBe("old\nf\n");
  }
  await bash.close();
});

test("a download that is stopped leaves the old file, and one that ends replaces it", async () => {
  const server = createServer((request, response) => response[request.url === "/stall" ? "write" : "end"]("new\n"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const policy = { allow: [{ hostname: "127.0.0.1" }], addresses: { allowLoopback: true } };
  const bash = await createBash({ network: { policy } });
  const script = `echo old > f; timeout 0.3 curl -so f ${url}/stall; cat f; curl -so f ${url}; cat f`;
  expect((await bash.exec(script)).stdout).toBe("old\nnew\n");
  await bash.close();
  server.close().closeAllConnections();
});
