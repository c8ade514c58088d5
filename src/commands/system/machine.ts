import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import { terminalAt } from "../../kernel/terminal.ts";
import { Failure } from "../../kernel/unwind.ts";
import { eachOperand, explain, requireOperands } from "../shared/failures.ts";
import { flag, quoteValue, value } from "../shared/options.ts";
import { quoteName } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";

// The machine that scripts see is the same everywhere, and tells nothing of the host.

const ARCHITECTURE = "x86_64";
const PROCESSORS = 1;

export async function answer(process: Process, line: Bytes): Promise<number> {
  await process.stdout.write(`${line}\n`);
  return 0;
}

export const uname = utility({
  usage: "[OPTION]...",
  summary: "Describe the system. With no option, the same as -s.",
  notes: "Differences:\nIt describes the sandbox, which is Linux on x86_64 whatever the host is.",
  options: {
    all: flag("-a, --all", "all that is known, in the order below"),
    kernel: flag("-s, --kernel-name", "the kernel's name"),
    node: flag("-n, --nodename", "the host name"),
    release: flag("-r, --kernel-release", "the kernel's release"),
    version: flag("-v, --kernel-version", "the kernel's version"),
    machine: flag("-m, --machine", "the architecture"),
    processor: flag("-p, --processor", "the kind of processor"),
    platform: flag("-i, --hardware-platform", "the hardware platform"),
    system: flag("-o, --operating-system", "the operating system"),
  },
  run(process, { options, operands, given }) {
    requireOperands(operands, 0, 0);
    const facts: [boolean, Bytes][] = [
      [options.kernel || given.length === 0, "Linux"],
      [options.node, process.system.identity.hostname],
      [options.release, "6.1.0-nacre"],
      [options.version, "#1 SMP"],
      [options.machine, ARCHITECTURE],
      [options.processor, "unknown"],
      [options.platform, "unknown"],
      [options.system, "GNU/Linux"],
    ];
    const shown = facts.filter(([asked, fact]) => (options.all ? fact !== "unknown" : asked));
    return answer(process, shown.map(([, fact]) => fact).join(" "));
  },
});

export const arch = utility({
  usage: "",
  summary: "Print the architecture, as uname -m does.",
  options: {},
  run(process, { operands }) {
    requireOperands(operands, 0, 0);
    return answer(process, ARCHITECTURE);
  },
});

export const hostname = utility({
  usage: "[OPTION]",
  summary: "Print the host name.",
  notes: "Differences:\nThere is no NIS, and no -A.",
  follows: "hostname 3.23",
  usageStatus: 255,
  options: {
    short: flag("-s, --short", "up to the first dot"),
    long: flag("-f, --fqdn, --long", "the whole name"),
    domain: flag("-d, --domain", "after the first dot"),
    aliases: flag("-a, --alias", "the other names, of which there are none"),
    address: flag("-i, --ip-address", "the address of the name"),
    addresses: flag("-I, --all-ip-addresses", "all addresses but loopback, of which there are none"),
  },
  async run(process, { operands, last }) {
    if (operands.length > 0) throw new Failure("you must be root to change the host name");
    const long = process.system.identity.hostname;
    const [short] = long.split(".");
    const forms = {
      short,
      long,
      domain: long.slice(short.length + 1),
      address: "127.0.0.1",
      addresses: "",
      aliases: "",
    };
    const form = last("short", "long", "domain", "address", "addresses", "aliases") ?? "long";
    return form === "domain" && forms.domain === "" ? 0 : answer(process, forms[form]);
  },
});

export const nproc = utility({
  usage: "[OPTION]...",
  summary: "Print the number of processors.",
  notes: "Differences:\nBuilt-in commands share one thread, so it is 1 unless OMP_NUM_THREADS says otherwise.",
  options: {
    all: flag("--all", "count those installed, whatever the environment says"),
    ignore: value("--ignore=N", "leave out up to N"),
  },
  run(process, { options: { all, ignore = "0" }, operands }) {
    if (!/^\d+$/.test(ignore)) throw new Failure(`invalid number: ${quoteValue(ignore)}`);
    requireOperands(operands, 0, 0);
    const setting = (name: Bytes): number => (all ? 0 : Number(/^\d+/.exec(process.env.get(name) ?? "")?.[0] ?? 0));
    const count = Math.min(setting("OMP_NUM_THREADS") || PROCESSORS, setting("OMP_THREAD_LIMIT") || Infinity);
    return answer(process, String(Math.max(1, count - Number(ignore))));
  },
});

export const tty = utility({
  usage: "[OPTION]...",
  summary: "Print the name of the terminal on stdin.",
  usageStatus: 2,
  errorStatus: 3,
  options: { silent: flag("-s, --silent, --quiet", "print nothing") },
  async run(process, { options, operands }) {
    requireOperands(operands, 0, 0);
    const terminal = terminalAt(process, 0);
    if (!options.silent) await answer(process, terminal?.name ?? "not a tty");
    return terminal ? 0 : 1;
  },
});

export const sync = utility({
  usage: "[OPTION] [FILE]...",
  summary: "Have the host write each file to its disk.",
  notes:
    "Differences:\nOnly the named files are written to disk, not their directories or the rest of the file system.",
  options: {
    data: flag("-d, --data", "only the data"),
    fileSystem: flag("-f, --file-system", "the whole file system"),
  },
  run(process, { options, operands }) {
    if (options.data && options.fileSystem) throw new Failure("cannot specify both --data and --file-system");
    if (options.data && operands.length === 0) throw new Failure("--data needs at least one argument");
    return eachOperand(process, operands, async (path) => {
      const name = quoteName(path);
      if ((await explain(process.fs.stat(path), `error opening ${name}`)).kind !== "file") return;
      const input = await explain(process.openInput(path), `error opening ${name}`);
      await explain(input.file.sync(process), `error syncing ${name}`).finally(() => input.close());
    });
  },
});
