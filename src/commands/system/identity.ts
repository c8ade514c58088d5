import type { Bytes } from "../../base/bytes.ts";
import type { Command, Identity } from "../../kernel/system.ts";
import { Failure } from "../../kernel/unwind.ts";
import { eachOperand, requireOperands } from "../shared/failures.ts";
import { flag, quoteValue } from "../shared/options.ts";
import { parseUser } from "../shared/owners.ts";
import { utility } from "../shared/utility.ts";
import { answer } from "./machine.ts";

export const whoami = userNamePrinter("Print the name of the user.");
export const logname = userNamePrinter("Print the name that the user logged in with.");

function userNamePrinter(summary: string): Command {
  return utility({
    usage: "",
    summary,
    options: {},
    run(process, { operands }) {
      requireOperands(operands, 0, 0);
      return answer(process, process.system.identity.user);
    },
  });
}

export const id = utility({
  usage: "[OPTION]... [USER]...",
  summary: "Print the user and groups of each USER, or one's own.",
  options: {
    ignored: flag("-a", "has no effect"),
    group: flag("-g, --group", "only the group"),
    groups: flag("-G, --groups", "only all the groups"),
    name: flag("-n, --name", "with -u, -g or -G, names in place of numbers"),
    real: flag("-r, --real", "with -u, -g or -G, the real ID, which is the effective one"),
    user: flag("-u, --user", "only the user"),
    zero: flag("-z, --zero", "end with NUL"),
  },
  run(process, { options, operands }) {
    const { identity } = process.system;
    const choices = [options.user, options.group, options.groups].filter(Boolean).length;
    if (choices > 1) throw new Failure('cannot print "only" of more than one choice');
    if (choices === 0 && (options.name || options.real))
      throw new Failure("cannot print only names or real IDs in default format");
    if (choices === 0 && options.zero) throw new Failure("option --zero not permitted in default format");
    return eachOperand(process, operands.length > 0 ? operands : [identity.user], async (name) => {
      const { user, uid, group, gid } = account(identity, name);
      const one = options.user ? (options.name ? user : uid) : options.name ? group : gid;
      const all = `uid=${uid}(${user}) gid=${gid}(${group}) groups=${gid}(${group})`;
      await process.stdout.write(`${choices === 0 ? all : one}${options.zero ? "\0" : "\n"}`);
    });
  },
});

export const groups = utility({
  usage: "[USER]...",
  summary: "Print the groups of each USER, or one's own.",
  options: {},
  run(process, { operands }) {
    const { identity } = process.system;
    if (operands.length === 0) return answer(process, identity.group);
    return eachOperand(process, operands, async (name) =>
      answer(process, `${name} : ${account(identity, name).group}`),
    );
  },
});

function account(identity: Identity, name: Bytes): Omit<Identity, "hostname"> {
  const uid = parseUser(identity, name);
  if (uid === identity.uid) return identity;
  if (uid === 0) return { user: "root", group: "root", uid, gid: 0 };
  throw new Failure(`${quoteValue(name)}: no such user`);
}
