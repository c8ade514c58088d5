import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import type { Command } from "../../kernel/system.ts";
import { Failure } from "../../kernel/unwind.ts";
import { eachInput } from "../shared/inputs.ts";
import { type Arguments, choose, flag, UsageError, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";
import { CHECKSUMS, type Checksum, checksumOf, DIGESTS, type Digest, digestOf } from "./digests.ts";
import { escapeName, verify } from "./verify.ts";

const COMMON_OPTIONS = {
  check: flag("-c, --check", "read lists of checksums, and verify them"),
  tag: flag("--tag", "print lines in the BSD style"),
  zero: flag("-z, --zero", "end lines with NUL, and do not escape names"),
  "ignore-missing": flag("--ignore-missing", "with -c: pass over files that do not exist"),
  status: flag("--status", "with -c: print nothing"),
  warn: flag("-w, --warn", "with -c: report each malformed line"),
  quiet: flag("--quiet", "with -c: do not print OK"),
  strict: flag("--strict", "with -c: fail if a line is malformed"),
};
const MARK_OPTIONS = {
  binary: flag("-b, --binary", "mark the names with *"),
  text: flag("-t, --text", "do not mark them (the default)"),
};
const NO_LENGTH = "Differences:\n- There is no --length: BLAKE2b always has 512 bits.";
const ONLY_FOR_CHECKING = ["ignore-missing", "status", "warn", "quiet", "strict"] as const;

type CommonArguments = Pick<Arguments<typeof COMMON_OPTIONS>, "options" | "operands" | "last">;

/** md5sum, sha256sum and their kin. */
export function digestCommand(algorithm: string): Command {
  const digest = DIGESTS[algorithm];
  return utility({
    usage: "[OPTION]... [FILE]...",
    summary: `Print or verify ${digest.tag} checksums.`,
    options: { ...MARK_OPTIONS, ...COMMON_OPTIONS },
    ...(algorithm === "blake2b" && { notes: NO_LENGTH }),
    run(process, args) {
      const mode = args.last("binary", "text", "tag");
      if (args.options.tag && mode === "text") throw new UsageError("--tag does not support --text mode");
      if (!args.options.check) return printDigests(process, args, digest, args.options.tag ? "tag" : (mode ?? "text"));
      if (args.options.tag) throw new UsageError("the --tag option is meaningless when verifying checksums");
      if (mode) throw new UsageError("the --binary and --text options are meaningless when verifying checksums");
      return verifyLists(process, args, [digest]);
    },
  });
}

const SHA_DIGESTS = new Map(["1", "224", "256", "384", "512"].map((bits) => [bits, DIGESTS[`sha${bits}`]]));

export const shasum = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Print or verify SHA checksums.",
  follows: "Digest::SHA 6.02",
  options: {
    algorithm: value("-a, --algorithm=BITS", "1 (the default), 224, 256, 384 or 512"),
    ...MARK_OPTIONS,
    ...COMMON_OPTIONS,
    status: flag("-s, --status", COMMON_OPTIONS.status.help),
    quiet: flag("-q, --quiet", COMMON_OPTIONS.quiet.help),
  },
  notes:
    "Differences:\n- There is no SHA-512/224 or SHA-512/256, and no -U or -0.\n- The messages are those of sha1sum.",
  run(process, args) {
    const { algorithm, check, tag, binary } = args.options;
    const digest = SHA_DIGESTS.get(algorithm ?? "1");
    if (!digest) throw new UsageError("Unrecognized algorithm");
    if (check) return verifyLists(process, args, algorithm === undefined ? [...SHA_DIGESTS.values()] : [digest]);
    return printDigests(process, args, digest, tag ? "tag" : binary ? "binary" : "text");
  },
});

export const cksum = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Print or verify checksums; by default, the CRC and the size of each file.",
  options: {
    algorithm: value("-a, --algorithm=TYPE", Object.keys({ ...CHECKSUMS, ...DIGESTS }).join(", ")),
    untagged: flag("--untagged", "print lines as md5sum does"),
    ...COMMON_OPTIONS,
  },
  notes: NO_LENGTH,
  run(process, args) {
    const { options, operands } = args;
    const algorithm = choose("--algorithm", options.algorithm ?? "crc", Object.keys({ ...CHECKSUMS, ...DIGESTS }));
    const digest: Digest | undefined = DIGESTS[algorithm];
    if (options.check) {
      if (options.algorithm && !digest) throw new Failure("--check is not supported with --algorithm={bsd,sysv,crc}");
      return verifyLists(process, args, digest && [digest]);
    }
    if (digest)
      return printDigests(process, args, digest, args.last("tag", "untagged") === "untagged" ? "text" : "tag");
    return printChecksums(process, operands, CHECKSUMS[algorithm], options.zero ? "\0" : "\n");
  },
});

export const sum = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Print the 16-bit checksum and the block count of each file.",
  options: {
    bsd: flag("-r", "the BSD sum, and blocks of 1024 bytes (the default)"),
    sysv: flag("-s, --sysv", "the System V sum, and blocks of 512 bytes"),
  },
  run: (process, args) => printChecksums(process, args.operands, CHECKSUMS[args.last("bsd", "sysv") ?? "bsd"], "\n"),
});

function printChecksums(process: Process, names: readonly Bytes[], checksum: Checksum, eol: Bytes): Promise<number> {
  return eachInput(process, names, async (input, name) =>
    process.stdout.write(`${await checksumOf(input, checksum)}${names.length > 0 ? ` ${name}` : ""}${eol}`),
  );
}

function printDigests(process: Process, args: CommonArguments, digest: Digest, style: string): Promise<number> {
  const { options, operands } = args;
  const misused = ONLY_FOR_CHECKING.find((key) => options[key]);
  if (misused) throw new UsageError(`the --${misused} option is meaningful only when verifying checksums`);
  return eachInput(process, operands, async (input, operand) => {
    const hex = await digestOf(input, digest);
    const { mark, name } = options.zero ? { mark: "", name: operand } : escapeName(operand);
    const line =
      style === "tag" ? `${digest.tag} (${name}) = ${hex}` : `${hex} ${style === "binary" ? "*" : " "}${name}`;
    await process.stdout.write(mark + line + (options.zero ? "\0" : "\n"));
  });
}

function verifyLists(process: Process, args: CommonArguments, digests: readonly Digest[] | undefined): Promise<number> {
  const { zero, strict, "ignore-missing": ignoreMissing } = args.options;
  if (zero) throw new UsageError("the --zero option is not supported when verifying checksums");
  return verify(process, args.operands, {
    digests,
    report: args.last("status", "quiet", "warn"),
    ignoreMissing,
    strict,
  });
}
