import type { Bytes } from "../../../base/bytes.ts";
import { command, usage } from "../command.ts";
import { failure, fatal, unsupported } from "../errors.ts";
import { summarizeRemote } from "../remote/summary.ts";
import { remoteNames } from "../remote/tracking.ts";
import { urlOf } from "../remote/transfer.ts";
import type { Repository } from "../repository.ts";
import { HEADS, isRefName, REMOTES } from "../store/refs.ts";
import { fetchFrom } from "./fetch.ts";

/** With no new name, removes the remote. */
async function rename(repo: Repository, name: Bytes, newName?: Bytes): Promise<void> {
  const moved = (text: Bytes): Bytes => text.replace(`${REMOTES}${name}/`, () => `${REMOTES}${newName}/`);
  const refs = await Promise.all(
    [...(await repo.refs.list(`${REMOTES}${name}/`)).keys()].map(async (ref) => ({
      ref,
      ...(await repo.refs.follow(ref)),
    })),
  );
  for (const { ref, name: target, oid = "" } of refs) {
    if (newName) await repo.refs.point(moved(ref), target === ref ? oid : moved(target));
    await repo.refs.remove(ref);
  }
  for (const { key, value = "" } of repo.config.settings) {
    if (key === `remote.${name}.fetch`) await repo.configFile.set(key, moved(value), (old) => old.value === value);
    if (!/^branch\..*\.remote$/.test(key) || value !== name) continue;
    await repo.configFile.set(key, newName);
    if (!newName) await repo.configFile.set(key.replace(/remote$/, "merge"), undefined);
  }
  await repo.configFile.renameSection(`remote.${name}`, newName && `remote.${newName}`);
}

export const remote = command(
  "repository",
  { verbose: "-v, --verbose", fetch: "-f, --fetch", push: "--push" },
  async (repo, { options, operands: [action, name, value] }) => {
    const names = remoteNames(repo);
    const pushUrl = (other: Bytes): Bytes => repo.config.get(`remote.${other}.pushurl`) ?? urlOf(repo, other);
    if (!action || (action === "show" && !name)) {
      for (const other of names)
        await repo.print(
          options.verbose
            ? `${other}\t${urlOf(repo, other)} (fetch)\n${other}\t${pushUrl(other)} (push)\n`
            : `${other}\n`,
        );
      return;
    }
    if (action === "show") {
      const summary = await summarizeRemote(repo, name);
      return repo.print(
        `* remote ${name}\n  Fetch URL: ${urlOf(repo, name)}\n  Push  URL: ${pushUrl(name)}\n${summary}`,
      );
    }
    if (action === "update") {
      for (const other of name ? [name] : names) await fetchFrom(repo, other, [], {});
      return;
    }
    const takesValue = ["add", "rename", "set-url"].includes(action);
    if (!takesValue && !["remove", "rm", "get-url"].includes(action)) throw unsupported(`'git remote ${action}'`);
    if (!name || (takesValue && !value)) throw usage(`remote ${action} <name>${takesValue ? " <value>" : ""}`);
    if (action !== "add" && !names.includes(name))
      throw failure(`No such remote${action.endsWith("url") ? "" : ":"} '${name}'`, 2);
    const newName = action === "add" ? name : action === "rename" ? value : undefined;
    if (newName && names.includes(newName)) throw failure(`remote ${newName} already exists.`, 3);
    if (newName && !isRefName(newName)) throw fatal(`'${newName}' is not a valid remote name`);
    if (action === "get-url") return repo.print(`${options.push ? pushUrl(name) : urlOf(repo, name)}\n`);
    if (action !== "add" && action !== "set-url") return rename(repo, name, newName);
    await repo.setConfig(`remote.${name}.${options.push ? "pushurl" : "url"}`, value);
    if (action === "add") await repo.setConfig(`remote.${name}.fetch`, `+${HEADS}*:${REMOTES}${name}/*`);
    if (options.fetch) await fetchFrom(repo, name, [], {});
  },
);
