/**
 * A Node program that makes a pseudo-terminal, prints its name on a line, and then joins its master side to stdin and
 * stdout. When stdin ends, it passes on what is left and exits.
 *
 * It has a process of its own because the library's descriptors are not closed on exec, so every later child of the app
 * would inherit them. It keeps the slave side open, because Node takes a hang-up for the end and drops unread output.
 *
 * Its arguments are the size, and then either the library, or a `ptmx` to open with a command that unlocks it.
 */
export const RELAY_SCRIPT = `
const fs = require("node:fs");
const [columns, rows, source, ...unlock] = process.argv.slice(1);
const { O_RDWR, O_NOCTTY, O_NONBLOCK } = fs.constants;

function withLibrary() {
  const { master, pty } = require(source).requireBinary("pty.node").open(Number(columns), Number(rows));
  return { master, name: pty };
}

function withPtmx() {
  const master = fs.openSync(source, O_RDWR | O_NOCTTY | O_NONBLOCK);
  const stdio = ["ignore", "ignore", "inherit", master];
  require("node:child_process").execFileSync(unlock[0], [...unlock.slice(1), rows, columns], { stdio });
  const index = /^tty-index:\\s*(\\d+)/m.exec(fs.readFileSync("/proc/self/fdinfo/" + master, "latin1"))[1];
  fs.openSync(source.replace(/ptmx$/, index), O_RDWR | O_NOCTTY);
  return { master, name: "/dev/pts/" + index };
}

function unlessBlocked(transfer) {
  try {
    return transfer();
  } catch (error) {
    if (error.code === "EAGAIN") return 0;
    throw error;
  }
}

function show(data) {
  for (let done = 0; done < data.length; ) done += unlessBlocked(() => fs.writeSync(1, data, done));
}

const { master, name } = unlock.length > 0 ? withPtmx() : withLibrary();
show(Buffer.from(name + "\\n"));
new (require("node:tty").ReadStream)(master).on("data", show);

let keys = Buffer.alloc(0);
function type() {
  keys = keys.subarray(unlessBlocked(() => fs.writeSync(master, keys)));
  if (keys.length > 0) setTimeout(type, 5);
}
process.stdin.on("data", (more) => {
  const wasIdle = keys.length === 0;
  keys = Buffer.concat([keys, more]);
  if (wasIdle) type();
});
process.stdin.on("end", () => {
  const rest = Buffer.alloc(4096);
  // Bounded, in case a process that could not be killed keeps writing.
  for (let reads = 0, size; reads < 256 && (size = unlessBlocked(() => fs.readSync(master, rest))); reads++)
    show(rest.subarray(0, size));
  process.exit();
});
`;
