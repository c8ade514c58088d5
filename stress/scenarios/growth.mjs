// Work that is ten times as large takes about ten times as long, and what streams does not grow at all.
import assert from "node:assert/strict";
import { appendFileSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { assertEnding, SUCCEEDS } from "../endings.mjs";
import { clocks } from "../probe.mjs";
import { UNCOUNTED } from "./scripts.mjs";

/** Ten, with room for sorting, for caches that no longer fit and for noise. A quadratic step makes it a hundred. */
const MOST_GROWTH = 30;
const STREAMING_PEAK_MB = 200;
const LOG_LINE = "2024-01-01T00:00:00Z INFO svc-cache user17 10.0.0.1 GET /api/v2/queue/71 200 512\n";
const LOOP = "for ((i = 0; i < n; i++)); do";

/** A script, and the smaller `n` that it is run with. */
const WORKLOADS = [
  [`${LOOP} s=$((s + i % 7)); done`, 50_000],
  [`f() { local x=$1; r=$((r + x)); }; ${LOOP} f $i; done`, 20_000],
  [`${LOOP} p=/src/file$i.ts; b=\${p##*/}; u=\${b^^}; [[ \${p//src/lib} == *.ts ]]; done`, 10_000],
  [`${LOOP} x=$(echo $i); done`, 3000],
  [`${LOOP} s+=line$i; : \${#s}; done`, 10_000],
  [`${LOOP} s="$s line$i"; done`, 10_000],
  [`${LOOP} s="$s é$i"; : \${#s}; done`, 10_000],
  [`${LOOP} s+=é$i; : \${#s}; done`, 10_000],
  [`s=$(seq $n); ${LOOP} c=\${s:i:1}; done`, 10_000],
  [`s=$(printf 'é%.0s' $(seq $n)); ${LOOP} c=\${s:i:1}\${#s}; done`, 5000],
  [`printf 'é%.0s' $(seq $n) | awk '{ for (i = length; i > 0; i--) c = substr($0, i, 1) }'`, 20_000],
  [`${LOOP} a+=($i); : \${#a[@]} \${a[-1]}; done`, 10_000],
  [`${LOOP} a[n - i]=$i; done`, 10_000],
  [`a=($(seq $n)); ${LOOP} unset 'a[-1]'; done`, 10_000],
  [`a=($(seq $n)); ${LOOP} unset 'a[i]'; done`, 10_000],
  [`a=($(seq $n)); ${LOOP} x=$(echo \${a[i]}); a[i]=0; done`, 3000],
  [`declare -A m; ${LOOP} m[k$i]=$i; : \${#m[@]}; done`, 10_000],
  [`${LOOP} declare v$i=1; (:); done`, 2000],
  ["set -- $(seq $n); while shift; do :; done", 10_000],
  [`${LOOP} : & wait; done`, 2000],
  [`${LOOP} echo $i >> f; done`, 5000],
  [`${LOOP} echo $i; echo $i >&2; done`, 10_000],
  ["seq $n | while read -r a b; do [ $a != x ]; done", 20_000],
  ["mkdir d; cd d; seq $n | xargs touch; ls | wc; grep -r x .; find . -name '*7' | wc; rm *", 3000],
  ["seq $n | sed s/1/x/g | grep -E 'x[0-9]+7' | cut -c2- | md5sum", 200_000],
  ["seq $n | sed ':a;N;$!ba;s/\\n/ /g' | wc", 30_000],
  ["seq $n | sed -n 'H;${x;p}' | wc", 100_000],
  ["seq $n | awk '{ s[$1 % 1000] += $1; t = t $1 } END { print length(t) }'", 100_000],
  ["seq $n | shuf | sort | uniq -c | sort -rn | head -5", 50_000],
  ["seq $n | tr -d '\\n' | grep -o 77 | wc", 100_000],
  ["seq $n > a; sed '0~50d' a > b; diff -u a b | patch a", 20_000],
  ["seq $n > a; shuf a > b; diff -u a b | patch a", 5000],
  ["seq $n > a; sed '0~20d' a > b; shuf a > c; diff -u a b | patch -fs c > /dev/null; test -s c.rej", 5000],
  ["seq $n | jq -s 'map(. * 2) | add'", 30_000],
];

/** Each works on a tree that is `n` directories deep. */
const DEEP_TREES = [
  "find d | wc -l; du -s d; grep -r x d; tar c d | wc -c",
  "cp -r d e; chmod -R u+w e; diff -r d e; rm -r e",
  `${LOOP} cd d; done; ${LOOP} cd ..; done`,
].map((script) => [`mkdir -p $(printf 'd/%.0s' $(seq $n)); ${script}`, 100]);

function linear([script, size], onMount = false) {
  return {
    name: `growth${onMount ? " on a mount" : ""}: ${script}`,
    async run(probe) {
      const mounts = onMount
        ? [{ path: "/tmp", backend: { kind: "host", root: mkdtempSync(join(tmpdir(), "mount-")) } }]
        : [];
      const bash = await probe.session({ limits: UNCOUNTED, filesystem: { mounts } });
      const time = async (n) => {
        const start = clocks().fair;
        assertEnding(await bash.exec(`n=${n}; cd $(mktemp -d); ${script}`), SUCCEEDS);
        return clocks().fair - start;
      };
      await time(size);
      const small = await time(size);
      const growth = (await time(size * 10)) / small;
      probe.note = `${growth.toFixed(1)} times ${small.toFixed(0)} ms`;
      probe.atMost(MOST_GROWTH, growth, "grew faster than the job");
    },
  };
}

function streaming(script) {
  return {
    name: `streaming: 300 MB through ${script}`,
    capSecs: 90,
    async run(probe) {
      const root = mkdtempSync(join(tmpdir(), "mount-"));
      const block = LOG_LINE.repeat(1e6 / LOG_LINE.length + 1);
      for (let i = 0; i < 300; i++) appendFileSync(join(root, "log"), block);
      const mounts = [{ path: "/data", backend: { kind: "host", root } }];
      const bash = await probe.session({ limits: UNCOUNTED, cwd: "/data", filesystem: { mounts } });
      const { stdout } = await probe.watch(() => bash.exec(script));
      assert.equal(Number(stdout), (300 * block.length) / LOG_LINE.length);
      assert.ok(probe.peakMb < STREAMING_PEAK_MB, "did not stream");
    },
  };
}

export const GROWTH_SCENARIOS = [
  streaming("cat log | tr a-z A-Z | wc -l"),
  streaming("grep INFO log | sed s/api/API/ | cut -d' ' -f2,7 | awk '{ n++ } END { print n }'"),
  streaming("tar c log | gzip -1 | tar xzO | wc -l"),
  ...[...WORKLOADS, ...DEEP_TREES].map((workload) => linear(workload)),
  ...DEEP_TREES.map((workload) => linear(workload, true)),
];
