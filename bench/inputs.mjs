// The workloads' inputs. They are the same on every machine.
import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";

const CACHE = fileURLToPath(new URL("../.cache/bench", import.meta.url));
export const REPOSITORY = join(CACHE, "repository");
export const STATE = join(CACHE, "state");
/** The bytes of the log, and the files of the tree. The other inputs have a third of the log's size. */
const SIZES = { small: { bytes: 20e3, files: 30 }, large: { bytes: 6e6, files: 2000 } };

const WORDS =
  "alpha bravo cache delta event fetch graph hash index join key lock merge node open parse queue retry socket token".split(
    " ",
  );
const ACCENTED = "café Café naïve über señor Zürich déjà crème façade Ångström".split(" ");
const CITIES = ["Oslo", "Lima", "Kyoto", "Accra", "São Paulo", "Quito", "Perth"];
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

function* inputs({ bytes, files }) {
  const random = seededRandom(42);
  const below = (limit) => Math.floor(random() * limit);
  const pick = (choices) => choices[below(choices.length)];
  const word = () => pick(WORDS);

  let time = Date.UTC(2024, 0, 1);
  const log = piecesUpTo(bytes, () => {
    time += below(900);
    const who = `${pick(LEVELS)} svc-${word()} user${Math.floor(random() * random() * 5000)} 10.${below(256)}.${below(256)}.${below(256)}`;
    const what = `${pick(METHODS)} /api/v${1 + below(2)}/${word()}/${below(10000)} ${pick(STATUSES)} ${below(5000)}`;
    return `${new Date(time).toISOString()} ${who} ${what} ${word()} ${below(50) ? word() : "timeout"}\n`;
  });

  const person = (id) => `${id},${word()}${below(1e4)},${pick(CITIES)},${18 + below(60)},${20_000 + below(90_000)}\n`;
  yield ["people.csv", `id,name,city,age,salary\n${piecesUpTo(bytes / 3, person).join("")}`];

  const sentence = () =>
    `${Array.from({ length: 4 + below(12) }, () => (below(8) ? word() : pick(ACCENTED))).join(" ")}\n`;
  yield ["prose.txt", piecesUpTo(bytes / 3, sentence).join("")];

  const record = (id) => ({
    id,
    name: `${word()}-${below(1e5)}`,
    active: random() < 0.5,
    score: below(1000),
    tags: [word(), word()],
    owner: { team: word(), level: below(9) },
  });
  yield ["data.json", `[${piecesUpTo(bytes / 3, (id) => JSON.stringify(record(id)))}]\n`];

  const sourceLine = (n) =>
    below(400)
      ? `export const ${word()}${n} = ${word()}(${below(1000)}, "${word()}");\n`
      : `// TODO(${word()}): fix ${word()}\n`;
  for (let n = 0; n < files; n++) {
    const name = `tree/pkg${n % 30}/mod${Math.floor(n / 30) % 10}/file${n}.${pick(["ts", "ts", "js", "md"])}`;
    yield [name, piecesUpTo(500 + below(6000), sourceLine).join("")];
  }
  // Last, since it marks the set as complete.
  yield ["app.log", log.join("")];
}

export const directoryOf = ({ size }) => join(CACHE, size);

export function makeInputs() {
  for (const [size, amounts] of Object.entries(SIZES)) {
    const directory = directoryOf({ size });
    if (existsSync(join(directory, "app.log"))) continue;
    for (const [name, text] of inputs(amounts)) {
      mkdirSync(dirname(join(directory, name)), { recursive: true });
      writeFileSync(join(directory, name), text);
    }
  }
}

/** The inputs for an engine that keeps them in memory, under /work. Large ones are left out unless the script names them. */
export function filesOf(workload) {
  const directory = directoryOf(workload);
  const isNeeded = (name) => workload.size === "small" || workload.script.includes(name.split("/")[0]);
  const names = readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(directory, join(entry.parentPath, entry.name)))
    .filter(isNeeded);
  return Object.fromEntries(names.map((name) => [`/work/${name}`, readFileSync(join(directory, name), "utf8")]));
}

/** 20,000 committed files in 1,000 directories. The first has been edited since. */
export function makeRepository(directory = REPOSITORY) {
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
