import type { Bytes } from "../../base/bytes.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import type { Command, Identity } from "../../kernel/system.ts";
import { Failure } from "../../kernel/unwind.ts";
import { requireOperands } from "../shared/failures.ts";
import { flag, quoteValue, value } from "../shared/options.ts";
import { groupName, parseGroup, parseUser, userName } from "../shared/owners.ts";
import { quoteName } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";
import { CHANGE_OPTIONS, changeEach, statReference } from "./attributes.ts";

interface Owner {
  readonly uid?: number;
  readonly gid?: number;
}

const OPTIONS = {
  ...CHANGE_OPTIONS,
  dereference: flag("--dereference", "work on the target of a link (the default)"),
  noDereference: flag("-h, --no-dereference", "work on a link itself"),
  from: value("--from=OWNER:GROUP", "only files that have this owner and group"),
  reference: value("--reference=FILE", "use those of this file"),
  roots: flag("-H", "with -R, follow links among the operands"),
  always: flag("-L", "with -R, follow every link"),
  never: flag("-P", "with -R, follow no link (the default)"),
};

export const chown = ownerChanger("ownership", "[OWNER][:[GROUP]]");
export const chgrp = ownerChanger("group", "GROUP");

function ownerChanger(subject: "ownership" | "group", operand: string): Command {
  return utility({
    usage: `[OPTION]... ${operand} FILE...`,
    summary: `Change the ${subject} of files.`,
    notes: "Differences:\nThere is one user and one group, so only a change that changes nothing succeeds.",
    options: OPTIONS,
    async run(process, { options, operands, last }) {
      const { identity } = process.system;
      const first = options.reference === undefined ? 1 : 0;
      requireOperands(operands, first + 1);
      const wanted = await wantedOwner(process, subject, options.reference, operands[0]);
      const from = parseOwner(identity, options.from ?? "");
      const operandsFollowed = last("dereference", "noDereference") === "noDereference" ? "never" : "roots";
      const follow = options.recursive ? (last("roots", "always", "never") ?? "never") : operandsFollowed;
      const what = wanted.uid === undefined && wanted.gid !== undefined ? "group" : "ownership";
      return changeEach(process, operands.slice(first), options, follow, async (path, stat, isRoot) => {
        const name = quoteName(path);
        if (stat.kind === "symlink" && isRoot && follow !== "never") {
          throw new Failure(`cannot dereference ${name}: No such file or directory`);
        }
        if (isOwnedBy(stat, from) && !isOwnedBy(stat, wanted)) {
          throw new Failure(`changing ${what} of ${name}: Operation not permitted`);
        }
        const user = wanted.uid === undefined ? [] : [userName(identity, stat.uid) ?? stat.uid];
        const group = wanted.gid === undefined ? [] : [groupName(identity, stat.gid) ?? stat.gid];
        const owner = [...user, ...group].join(":");
        return { changed: false, report: `${what} of ${name} retained${owner && ` as ${owner}`}` };
      });
    },
  });
}

async function wantedOwner(
  process: Process,
  subject: string,
  reference: Bytes | undefined,
  spec: Bytes,
): Promise<Owner> {
  const { identity } = process.system;
  if (reference !== undefined) {
    const { uid, gid } = await statReference(process, reference);
    return subject === "group" ? { gid } : { uid, gid };
  }
  if (subject !== "group") return parseOwner(identity, spec);
  const gid = parseGroup(identity, spec);
  if (gid === undefined && spec !== "") throw new Failure(`invalid group: ${quoteValue(spec)}`);
  return { gid };
}

function parseOwner(identity: Identity, spec: Bytes): Owner {
  const [, user, separator, group] = /^([^:]*)(:?)(.*)$/s.exec(spec) ?? [];
  const uid = parseUser(identity, user);
  if (uid === undefined && user !== "") throw new Failure(`invalid user: ${quoteValue(spec)}`);
  if (group === "") return { uid, gid: separator && uid === identity.uid ? identity.gid : undefined };
  const gid = parseGroup(identity, group);
  if (gid === undefined) throw new Failure(`invalid group: ${quoteValue(spec)}`);
  return { uid, gid };
}

function isOwnedBy(stat: Stat, { uid = stat.uid, gid = stat.gid }: Owner): boolean {
  return stat.uid === uid && stat.gid === gid;
}
