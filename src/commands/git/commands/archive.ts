import type { Bytes } from "../../../base/bytes.ts";
import { Source } from "../../../kernel/open-file.ts";
import { BLOCK, encodeHeader, padding, TYPES } from "../../tar/header.ts";
import { command, usage } from "../command.ts";
import { now } from "../dates.ts";
import { fatal, unsupported } from "../errors.ts";
import { resolve } from "../history/revisions.ts";
import { requireSafePath } from "../store/index-file.ts";
import { GITLINK, REGULAR, SYMLINK } from "../store/model.ts";
import { parentsOf, readFiles } from "../store/trees.ts";
import { Pathspec } from "../worktree/pathspec.ts";

export const archive = command(
  "repository",
  { format: "--format=FORMAT", output: "-o, --output=FILE", prefix: "--prefix=PREFIX" },
  async (repo, { options, operands: [name, ...paths] }) => {
    const { objects, process } = repo;
    if (!name) throw usage("archive [<options>] <tree-ish> [<path>...]");
    const format = options.format ?? /\.(tar\.gz|tgz|zip)$/.exec(options.output ?? "")?.[1] ?? "tar";
    if (!["tar", "tar.gz", "tgz"].includes(format)) throw unsupported(`the archive format '${format}'`);
    const oid = await resolve(repo, name, undefined, fatal(`not a valid object name: ${name}`));
    const commit = await objects.peel(oid, "commit");
    const mtime = (commit ? (await objects.commit(commit)).committer : now(process.env)).seconds;
    const [files, pathspec] = [await readFiles(objects, oid), new Pathspec(repo, paths.length > 0 ? paths : ["."])];
    const [missing] = paths.length > 0 ? pathspec.unmatched([...files.keys()]) : [];
    if (missing) throw fatal(`pathspec '${missing.source}' did not match any files`);
    let tar = "";
    const add = (path: Bytes, type: string, mode: number, data = "", link = ""): void => {
      process.hold(data.length + 2 * BLOCK);
      tar +=
        encodeHeader(
          { name: path, type, mode, size: data.length, mtime, link, uid: 0, gid: 0, user: "root", group: "root" },
          "pax",
        ) +
        data +
        padding(data.length);
    };
    const prefix = options.prefix ?? "";
    const directories = new Set(parentsOf(prefix).slice(0, -1));
    for (const [path, entry] of files) {
      if (!pathspec.matches(path)) continue;
      requireSafePath(path);
      const member = prefix + repo.relative(path) + (entry.mode === GITLINK ? "/" : "");
      for (const parent of parentsOf(member))
        if (!directories.has(parent) && directories.add(parent)) add(`${parent}/`, TYPES.directory, 0o775);
      if (entry.mode === SYMLINK) add(member, TYPES.symlink, 0o777, "", await objects.content(entry));
      else if (entry.mode !== GITLINK)
        add(member, TYPES.file, entry.mode === REGULAR ? 0o664 : 0o775, await objects.content(entry));
    }
    tar += "\0".repeat(2 * BLOCK);
    tar += padding(tar.length, 20 * BLOCK);
    const output = options.output ? await process.openOutput(options.output) : process.stdout;
    if (format === "tar") return output.write(tar);
    return process.spawn(["gzip", "-cn"], { stdin: process.own(new Source(tar)), stdout: output.file });
  },
);
