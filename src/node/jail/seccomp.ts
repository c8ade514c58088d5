/** The system calls whose numbers differ between processors. */
const X64 = {
  architecture: 0xc000003e,
  ioctl: 16,
  socket: 41,
  socketpair: 53,
  clone: 56,
  ptrace: 101,
  unshare: 272,
  processVmWritev: 311,
  // add_key, request_key, keyctl, bpf and userfaultfd
  refused: [248, 249, 250, 321, 323],
};
const GENERIC = {
  ioctl: 29,
  socket: 198,
  socketpair: 199,
  clone: 220,
  ptrace: 117,
  unshare: 97,
  processVmWritev: 271,
  refused: [217, 218, 219, 280, 282],
};
const PROCESSORS: Readonly<Record<string, typeof X64 | undefined>> = {
  x64: X64,
  arm64: { ...GENERIC, architecture: 0xc00000b7 },
  riscv64: { ...GENERIC, architecture: 0xc00000f3 },
};
/** io_uring makes sockets without `socket`, a filter cannot read the flags of clone3, and pidfd_getfd takes descriptors. */
const ABSENT_CALLS = [425, 426, 427, 435, 438];
const FIRST_X32_CALL = 0x40000000;

const [AF_UNIX, AF_INET, AF_INET6, AF_NETLINK] = [1, 2, 10, 16];
const [SOCK_STREAM, SOCK_DGRAM, SOCK_SEQPACKET, SOCK_TYPE_MASK] = [1, 2, 5, 0xf];
const [TIOCSTI, TIOCLINUX] = [0x5412, 0x541c];
const CLONE_NEWUSER = 0x10000000;
const INIT_PID = 1;

/** One instruction of classic BPF. The jumps count the instructions to skip. */
type Instruction = readonly [code: number, ifTrue: number, ifFalse: number, operand: number];

const ALLOW: Instruction = [0x06, 0, 0, 0x7fff0000];
const EPERM: Instruction = [0x06, 0, 0, 0x50001];
const ENOSYS: Instruction = [0x06, 0, 0, 0x50026];

const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const loadArgument = (index: number): Instruction => load(16 + 8 * index);
const mask = (bits: number): Instruction => [0x54, 0, 0, bits];
const ifEqual = (value: number, ...body: Instruction[]): Instruction[] => [[0x15, 0, body.length, value], ...body];
const ifAmong = (values: readonly number[], action: Instruction): Instruction[] =>
  values.flatMap((value) => ifEqual(value, action));

/**
 * The jail's filter, as bubblewrap's `--seccomp` takes it. There is none for a processor that is not listed.
 * A read-only mount does not stop `connect`, and a filter cannot read the path. So Unix sockets may be allowed only
 * where Landlock keeps the host's out of reach.
 */
export function seccompFilter(allowsUnixSockets: boolean): Buffer | undefined {
  const calls = PROCESSORS[process.arch];
  if (!calls) return undefined;
  const families = [AF_INET, AF_INET6, AF_NETLINK, ...(allowsUnixSockets ? [AF_UNIX] : [])];
  // One end of a datagram pair can send to any path.
  const pairs = [SOCK_STREAM, SOCK_SEQPACKET, ...(allowsUnixSockets ? [SOCK_DGRAM] : [])];
  const noUserNamespace = [loadArgument(0), mask(CLONE_NEWUSER), ...ifEqual(0, ALLOW), EPERM];
  const program: Instruction[] = [
    // Another calling convention has other numbers, and would pass every rule below.
    load(4),
    [0x15, 1, 0, calls.architecture],
    ENOSYS,
    load(0),
    [0x35, 0, 1, FIRST_X32_CALL],
    ENOSYS,
    ...ifEqual(calls.socket, loadArgument(0), ...ifAmong(families, ALLOW), EPERM),
    ...ifEqual(calls.socketpair, loadArgument(1), mask(SOCK_TYPE_MASK), ...ifAmong(pairs, ALLOW), EPERM),
    ...ifEqual(calls.ioctl, loadArgument(1), ...ifAmong([TIOCSTI, TIOCLINUX], EPERM), ALLOW),
    // From a mount namespace of its own, a program could rename the files that this one has mounted read-only.
    ...ifEqual(calls.clone, ...noUserNamespace),
    ...ifEqual(calls.unshare, ...noUserNamespace),
    // Debuggers work, but not on the process whose end is the end of the jail.
    ...ifEqual(calls.ptrace, loadArgument(1), ...ifEqual(INIT_PID, EPERM), ALLOW),
    ...ifEqual(calls.processVmWritev, loadArgument(0), ...ifEqual(INIT_PID, EPERM), ALLOW),
    ...ifAmong(calls.refused, EPERM),
    ...ifAmong(ABSENT_CALLS, ENOSYS),
    ALLOW,
  ];
  const bytes = Buffer.alloc(8 * program.length);
  for (const [index, [code, ifTrue, ifFalse, operand]] of program.entries()) {
    bytes.writeUInt16LE(code, 8 * index);
    bytes.set([ifTrue, ifFalse], 8 * index + 2);
    bytes.writeUInt32LE(operand, 8 * index + 4);
  }
  return bytes;
}
