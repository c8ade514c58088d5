// Commands that scripts run out of habit, and that have nothing to do in most repositories.

import { command } from "../command.ts";
import { fatal } from "../errors.ts";

/** It packs nothing. `--prune` is absent, as it promises that objects are gone. */
export const gc = command("repository", { withoutEffect: "-q, --quiet, --auto, --aggressive" }, async () => {});

export const submodule = command(
  "work tree",
  { withoutEffect: "-q, --quiet, --init, --recursive, --remote" },
  async (repo, { operands: [action = "status"] }) => {
    const isIdle = ["status", "init", "update", "sync", "foreach", "summary"].includes(action);
    if (!isIdle || (await repo.fs.tryLstat(`${repo.workTree}/.gitmodules`)))
      throw fatal("submodules are not available in the sandbox");
  },
);
