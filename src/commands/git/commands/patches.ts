// Commits as mail: format-patch and am.

import { type Bytes, isAscii } from "../../../base/bytes.ts";
import { joinPath } from "../../../base/path.ts";
import { command } from "../command.ts";
import { formatMoment, parseMoment } from "../dates.ts";
import { printChanges } from "../diff/output.ts";
import { parsePatch } from "../diff/parse-patch.ts";
import { failure, fatal, GitError } from "../errors.ts";
import { slugOf } from "../history/pretty.ts";
import { changesIn } from "../history/printer.ts";
import { parseRange } from "../history/ranges.ts";
import { advanceHead, writeCommit } from "../history/record.ts";
import { resolve, unknownRevision } from "../history/revisions.ts";
import { between } from "../history/walk.ts";
import { parseSignature } from "../store/model.ts";
import { bodyOf, cut, splitLines, subjectOf, tidyMessage } from "../text.ts";
import { stagedChanges } from "../worktree/status.ts";
import { applyPatches } from "./apply.ts";

/** RFC 2047's form for a header that is not ASCII. */
function encodeWords(text: Bytes): Bytes {
  return isAscii(text)
    ? text
    : `=?UTF-8?q?${text.replace(/[^!-<>@-^`-~]/g, (char) => `=${char.charCodeAt(0).toString(16).toUpperCase()}`)}?=`;
}

function decodeWords(text: Bytes): Bytes {
  return text.replace(/=\?UTF-8\?q\?(.*?)\?=(?: (?==\?))?/gi, (_, words: string) =>
    words.replaceAll("_", " ").replace(/=(..)/g, (_code, hex: string) => String.fromCharCode(Number.parseInt(hex, 16))),
  );
}

const OPTIONS = {
  limit: "-NUM, --max-count=N",
  stdout: "--stdout",
  directory: "-o, --output-directory=DIR",
  root: "--root",
  noSignature: "--no-signature",
  quiet: "-q, --quiet",
} as const;

export const formatPatch = command("repository", OPTIONS, async (repo, { options, operands: [operand = "HEAD"] }) => {
  const ends = await parseRange(
    repo,
    options.limit || options.root || operand.includes("..") ? operand : `${operand}..`,
  );
  if (!ends) throw unknownRevision(operand);
  const all = await between(
    repo.objects,
    ends.slice(0, -1).map(({ oid }) => oid),
    await resolve(repo, ends[ends.length - 1].oid, "commit"),
  );
  const commits = all
    .filter(({ parents }) => parents.length < 2)
    .slice(0, Number(options.limit ?? Infinity))
    .reverse();
  for (const [at, commit] of commits.entries()) {
    const { oid, author, message } = commit;
    const tag =
      commits.length > 1
        ? `[PATCH ${String(at + 1).padStart(String(commits.length).length, "0")}/${commits.length}]`
        : "[PATCH]";
    const mime = isAscii(message)
      ? ""
      : "MIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: 8bit\n";
    let text = `From ${oid} Mon Sep 17 00:00:00 2001\nFrom: ${encodeWords(author.name)} <${author.email}>\n`;
    text += `Date: ${formatMoment(author, "rfc", repo.process.env)}\nSubject: ${tag} ${encodeWords(subjectOf(message))}\n${mime}\n${bodyOf(message)}---\n`;
    await printChanges(
      repo,
      await changesIn(repo, commit, {}),
      { stat: "72", summary: true, patch: true, binary: true },
      (part) => {
        text += part;
      },
    );
    if (!options.noSignature) text += "-- \n2.39.5\n\n";
    const path = joinPath(
      options.directory ?? "",
      `${String(at + 1).padStart(4, "0")}-${slugOf(message).slice(0, 52)}.patch`,
    );
    if (options.stdout) await repo.print(at > 0 ? `\n${text}` : text);
    else {
      await repo.fs.mkdirAll(options.directory ?? ".");
      await repo.fs.writeFile(path, text);
      if (!options.quiet) await repo.print(`${path}\n`);
    }
  }
});

export const am = command("work tree", { quiet: "-q, --quiet" }, async (repo, { options, operands }) => {
  if ((await stagedChanges(repo, await repo.headFiles())).length > 0) throw fatal("Dirty index: cannot apply patches");
  for (const operand of operands.length > 0 ? operands : ["-"]) {
    for (const mail of (await repo.readOperand(operand)).split(/^(?=From [0-9a-f]{40} )/m)) {
      const [head, rest = ""] = cut(mail, "\n\n");
      const header = (name: string): Bytes =>
        decodeWords(
          head
            .replace(/\n[ \t]/g, " ")
            .split("\n")
            .find((line) => line.startsWith(`${name}: `))
            ?.slice(name.length + 2) ?? "",
        );
      if (!header("From")) throw new GitError("Patch format detection failed.", 128);
      const subject = header("Subject").replace(/^\[[^\]]*\] */, "");
      const [body, patch = ""] = cut(`\n${rest}`, "\n---\n");
      if (!options.quiet) await repo.print(`Applying: ${subject}\n`);
      await applyPatches(repo, parsePatch(splitLines(patch), 1), { index: true }).catch((error: unknown) => {
        throw error instanceof GitError
          ? failure(`${error.message.replace(/^error: /, "")}\nPatch failed at ${subject}`, 128)
          : error;
      });
      const author = {
        ...parseSignature(header("From").replaceAll('"', "")),
        ...parseMoment(header("Date"), repo.process.env),
      };
      const parent = await repo.head();
      const draft = { parents: parent ? [parent] : [], message: tidyMessage(`${subject}\n${body}`), author };
      await advanceHead(repo, parent, await writeCommit(repo, (await repo.index()).files(), draft), `am: ${subject}`);
    }
  }
});
