import { existsSync } from "node:fs";
import { ask } from "../os/helper.ts";

/** Neither bash nor Node can make a system call of their choice. Perl can, and most systems have it. */
const PERL = "/usr/bin/perl";

// These numbers are the same on every processor.
const [CREATE_RULESET, ADD_RULE, RESTRICT_SELF] = [444, 445, 446];
const RULE_PATH_BENEATH = 1;
/** Moving a file to another directory, which Landlock refuses unless a rule allows it. */
const ACCESS_REFER = 1 << 13;
const ACCESS_RESOLVE_UNIX = 1 << 16;
const SCOPE_ABSTRACT_UNIX_SOCKET = 1;

/** A kernel that does not know one of the rights refuses the whole ruleset. The descriptor is closed by `exec`. */
const SCRIPT = `my $rights = pack "QQQ", ${ACCESS_REFER | ACCESS_RESOLVE_UNIX}, 0, ${SCOPE_ABSTRACT_UNIX_SOCKET};
my $ruleset = syscall ${CREATE_RULESET}, $rights, length $rights, 0;
$ruleset >= 0 and open my $root, "<", "/" or die "Landlock: $!\\n";
my $rule = pack "Ql", ${ACCESS_REFER}, fileno $root;
syscall(${ADD_RULE}, $ruleset, ${RULE_PATH_BENEATH}, $rule, 0) == 0 or die "Landlock: $!\\n";
exit if !@ARGV;
syscall(${RESTRICT_SELF}, $ruleset, 0) == 0 or die "Landlock: $!\\n";
exec { $ARGV[0] } @ARGV or die "$ARGV[0]: $!\\n"`;

/**
 * A command that runs its arguments so that they, and all their descendants, can connect only to the Unix sockets that
 * they have made themselves. There is none without Perl, or before Linux 7.1.
 */
export async function findSocketScope(): Promise<readonly string[] | undefined> {
  const args = ["-e", SCRIPT, "--"];
  return existsSync(PERL) && (await ask(PERL, args, {})) !== undefined ? [PERL, ...args] : undefined;
}
