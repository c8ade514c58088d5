// The workloads' inputs. They are the same on every machine.
import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const WORDS =
  "alpha bravo cache delta event fetch graph hash index join key lock merge node open parse queue retry socket token".split(
    " ",
  );
const LEVELS = [...Array(6).fill("INFO"), "DEBUG", "DEBUG", "WARN", "ERROR"];
const METHODS = ["GET", "GET", "POST", "PUT"];
const STATUSES = [200, 200, 200, 200, 201, 304, 404, 500, 503];

function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

function piecesUpTo(bytes, make) {
  const pieces = [];
  for (let size = 0; size < bytes; size += pieces.at(-1).length) pieces.push(make(pieces.length));
  return pieces;
}

function* inputs() {
  const random = seededRandom(42);
  const below = (limit) => Math.floor(random() * limit);
  const pick = (choices) => choices[below(choices.length)];
  const word = () => pick(WORDS);

  let time = Date.UTC(2024, 0, 1);
  const log = piecesUpTo(20e6, () => {
    time += below(900);
    const who = `${pick(LEVELS)} svc-${word()} user${Math.floor(random() * random() * 5000)} 10.${below(256)}.${below(256)}.${below(256)}`;
    const what = `${pick(METHODS)} /api/v${1 + below(2)}/${word()}/${below(10000)} ${pick(STATUSES)} ${below(5000)}`;
    return `${new Date(time).toISOString()} ${who} ${what} ${word()} ${below(50) ? word() : "timeout"}\n`;
  });
  yield ["small.log", log.slice(0, 200).join("")];
  yield ["lines20k.txt", log.slice(0, 20000).join("")];

  const record = (id) => ({
    id,
    name: `${word()}-${below(1e5)}`,
    active: random() < 0.5,
    score: below(1000),
    tags: [word(), word()],
    owner: { team: word(), level: below(9) },
  });
  yield ["data.json", `[${piecesUpTo(5e6, (id) => JSON.stringify(record(id)))}]\n`];

  const sourceLine = (n) =>
    below(400)
      ? `export const ${word()}${n} = ${word()}(${below(1000)}, "${word()}");\n`
      : `// TODO(${word()}): fix ${word()}\n`;
  for (let n = 0; n < 3000; n++) {
    const name = `tree/pkg${n % 30}/mod${Math.floor(n / 30) % 10}/file${n}.${pick(["ts", "ts", "js", "md"])}`;
    yield [name, piecesUpTo(500 + below(6000), sourceLine).join("")];
  }
  // Last, since it marks the set as complete.
  yield ["big.log", log.join("")];
}

export function makeInputs(directory) {
  if (existsSync(join(directory, "big.log"))) return;
  for (const [name, text] of inputs()) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), text);
  }
}

/** 20,000 committed files in 1,000 directories. The first has been edited since. */
export function makeRepository(directory) {
  if (existsSync(join(directory, ".git/index"))) return;
  for (let n = 0; n < 20_000; n++) {
    const parent = join(directory, `pkg${n % 40}/mod${Math.floor(n / 40) % 25}`);
    mkdirSync(parent, { recursive: true });
    writeFileSync(join(parent, `file${n}.ts`), `export const value = ${n};\n`.repeat(50));
  }
  const settings = ["user.name=Bench", "user.email=bench@example.com", "gc.auto=0"].flatMap((each) => ["-c", each]);
  for (const command of ["init --quiet", "add .", "commit --quiet --message=Start"])
    execFileSync("git", [...settings, ...command.split(" ")], { cwd: directory });
  appendFileSync(join(directory, "pkg0/mod0/file0.ts"), "more\n");
}
