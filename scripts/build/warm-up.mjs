// node warm-up.mjs DIST: makes everyday calls, and saves what V8 compiled for them. code-cache.mjs says why.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are bash's expansions
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import v8 from "node:v8";
import vm from "node:vm";

const CALLS = [
  "mkdir -p src && cd src && cat > a.txt <<'EOF'\nb 2\na 10\nEOF\necho 'c 3' >> a.txt",
  'for f in src/*.txt; do if [ -f "$f" ]; then echo "${f##*/}: $(wc -l < "$f")"; fi; done',
  "ls; ls -la src; pwd; cp src/a.txt b; mv b c; touch d; rm c d 2>&1",
  "cat src/a.txt | grep -v x | sort -k2 -n | uniq -c | head -n 5 | tail -1",
  "grep -rnE '^[a-c] [0-9]+' . | cut -d: -f3 | tr a-z A-Z; grep -ci b src/a.txt",
  "sed -n '1,2p' src/a.txt; sed 's/a/b/g' src/a.txt | sort",
  "awk '$2 > 2 { sum += $2; print $1 } END { printf \"%d\\n\", sum }' src/a.txt",
  "find . -type f -name '*.txt' | xargs basename; n=$((1 + 2)); printf '%s\\n' $(seq $n)",
];

const dist = process.argv[2];
const scripts = new Map();
vm.Script = class extends vm.Script {
  constructor(text, options) {
    super(text, options);
    scripts.set(basename(options.filename), this);
  }
};

// A function that had reached this compiler would be given to it again on its first call, which slows the start.
v8.setFlagsFromString("--no-sparkplug");
const { createBash } = await import(pathToFileURL(join(dist, "index.js")));
const bash = await createBash();
for (const call of CALLS) assert.equal((await bash.exec(call)).stderr, "");
await bash.tools[0].call({ command: "echo done" });
await (await createBash({ policy: true })).check("git status --short && ls src | grep -c ts > count");
// A cache is only taken under the flags that it was saved with.
v8.setFlagsFromString("--sparkplug");
for (const [chunk, script] of scripts)
  writeFileSync(join(dist, `${chunk}.${process.version}-${process.arch}.cache`), script.createCachedData());
