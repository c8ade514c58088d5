// The patch is made in a scratch repository that borrows the real one's objects. No setting or attribute of the
// user's can then change its form, and no object is added to their repository.

import { appendFile, mkdir, writeFile } from "node:fs/promises";
import { devNull } from "node:os";
import { join } from "node:path";
import { type Bytes, decode, fromBuffer, isUtf8, toBuffer } from "../../base/bytes.ts";
import { Checkout, type Entries, isSubmodule, parseEntries, withScratch } from "./checkout.ts";
import { askGit, git, gitBytes, gitFeed, gitList } from "./git.ts";

const NO_SETTINGS = {
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_COUNT: "0",
  GIT_CONFIG_PARAMETERS: "",
  GIT_ATTR_NOSYSTEM: "1",
};
const SHA256_LENGTH = 64;

/** What is compared with the base: a commit, or the files of a working tree. */
export type Target = { readonly commit: string } | { readonly path: string; readonly gitDirectory: string };

/** A patch for `git apply`, always valid UTF-8. The files of submodules and nested repositories are in it as files. */
export function diffAgainst(commonDirectory: string, base: string, target: Target): Promise<Buffer> {
  return withScratch(async (scratch) => {
    const format = `--object-format=${base.length === SHA256_LENGTH ? "sha256" : "sha1"}`;
    await git(["init", "--quiet", "--bare", "--template=", format, scratch], { env: NO_SETTINGS });
    const comparison = new Comparison(scratch);
    await comparison.borrow(join(commonDirectory, "objects"));
    await comparison.compare(base, target);
    return toBuffer(await comparison.patch());
  });
}

class Comparison {
  readonly #scratch: string;
  /** The records for `update-index --index-info` of the files that differ. */
  readonly #before: Bytes[] = [];
  readonly #after: Bytes[] = [];
  #indexes = 0;

  constructor(scratch: string) {
    this.#scratch = scratch;
  }

  borrow(objects: string): Promise<void> {
    return appendFile(join(this.#scratch, "objects/info/alternates"), `${objects}\n`);
  }

  async compare(base: string, target: Target): Promise<void> {
    const before = await this.#filesOf(base);
    if ("commit" in target) return this.#note("", before, await this.#filesOf(target.commit));
    const env = { GIT_OBJECT_DIRECTORY: join(this.#scratch, "objects") };
    const checkout = new Checkout(target.path, target.gitDirectory, this.#newIndex(), env);
    await checkout.copyIndex(join(target.gitDirectory, "index"));
    await this.#compareCheckout("", before, checkout);
  }

  async patch(): Promise<Bytes> {
    const trees = [await this.#writeTree(this.#before), await this.#writeTree(this.#after)];
    const args = this.#inScratch("-c", `core.attributesFile=${devNull}`, "diff-tree", "-r", "--binary", ...trees);
    const sections = async (): Promise<Bytes[]> =>
      fromBuffer(await gitBytes(args, { env: NO_SETTINGS })).split(/(?<=\n)(?=diff --git )/);
    const asText = await sections();
    if (asText.every(isUtf8)) return asText.join("");
    // Text in another encoding would not survive in a string, so those files get binary patches.
    await mkdir(join(this.#scratch, "info"), { recursive: true });
    await writeFile(join(this.#scratch, "info/attributes"), "* -diff\n");
    const asBinary = await sections();
    return asText.map((section, index) => (isUtf8(section) ? section : asBinary[index])).join("");
  }

  async #compareCheckout(prefix: Bytes, before: Entries, checkout: Checkout): Promise<void> {
    const untrackedRepositories = await stageAll(checkout);
    const after = await checkout.entries();
    const submodules = [...after.keys()].filter((name) => isSubmodule(after.get(name)));
    for (const name of new Set([...submodules, ...untrackedRepositories])) {
      const nested = await this.#openNested(checkout, name);
      if (!nested) continue;
      const link = before.get(name);
      const files = isSubmodule(link) ? await this.#filesOf(link.split(" ")[1]) : new Map();
      if (isSubmodule(link)) before.delete(name);
      after.delete(name);
      await this.#compareCheckout(`${prefix}${name}/`, files, nested);
    }
    await useLfsContents(checkout, before, after);
    this.#note(prefix, before, after);
  }

  /** Whoever works there writes its configuration, so only its index and objects are used: no filter of its runs. */
  async #openNested(outer: Checkout, name: Bytes): Promise<Checkout | undefined> {
    const path = join(outer.path, decode(name));
    const inside = ["-C", path, "--git-dir=.git"];
    const objects = await askGit([...inside, "rev-parse", "--path-format=absolute", "--git-path", "objects"]);
    if (!objects) return undefined;
    await this.borrow(objects);
    const nested = new Checkout(path, this.#scratch, this.#newIndex());
    const tagged = await gitList([...inside, "ls-files", "-z", "--stage", "-t"]);
    await nested.update(
      ["--index-info"],
      tagged.map((line) => line.slice(2)),
    );
    const skipped = parseEntries(tagged.filter((line) => line.startsWith("S")).map((line) => line.slice(2)));
    await nested.update(
      ["--skip-worktree", "--stdin"],
      [...skipped.keys()].filter((file) => !nested.stat(file)),
    );
    return nested;
  }

  #note(prefix: Bytes, before: Entries, after: Entries): void {
    for (const [name, entry] of before) if (after.get(name) !== entry) this.#before.push(`${entry}\t${prefix}${name}`);
    for (const [name, entry] of after) if (before.get(name) !== entry) this.#after.push(`${entry}\t${prefix}${name}`);
  }

  async #filesOf(commit: string): Promise<Entries> {
    return parseEntries(await gitList(this.#inScratch("ls-tree", "-r", "-z", commit)));
  }

  async #writeTree(records: readonly Bytes[]): Promise<string> {
    const env = { ...NO_SETTINGS, GIT_INDEX_FILE: this.#newIndex() };
    await gitFeed(this.#inScratch("update-index", "-z", "--index-info"), records, { env });
    return git(this.#inScratch("write-tree"), { env });
  }

  #inScratch(...args: string[]): string[] {
    return ["-C", this.#scratch, "--git-dir=.", ...args];
  }

  #newIndex(): string {
    return join(this.#scratch, `index-${++this.#indexes}`);
  }
}

/** Like `git add --all`, but it leaves out untracked repositories, and gives their paths. */
async function stageAll(checkout: Checkout): Promise<Bytes[]> {
  const changed = (...flags: string[]): Promise<Bytes[]> =>
    checkout.list("diff-files", "-z", "--name-only", "--ignore-submodules=dirty", ...flags);
  await checkout.update(["--force-remove", "--stdin"], await changed("--diff-filter=D"));
  const untracked = await checkout.list("ls-files", "-z", "--others", "--exclude-standard");
  const files = [...(await changed()), ...untracked.filter((name) => !name.endsWith("/"))];
  await checkout.update(["--add", "--remove", "--replace", "--stdin"], files);
  return untracked.filter((name) => name.endsWith("/")).map((name) => name.slice(0, -1));
}

/**
 * For a file of Git LFS, git keeps a pointer, which is of no use in another clone. The patch goes from the old pointer,
 * which is what `git apply` reads, to the new contents.
 */
async function useLfsContents(checkout: Checkout, before: Entries, after: Entries): Promise<void> {
  const changed = [...after.keys()].filter((name) => after.get(name) !== before.get(name));
  if (changed.length === 0) return;
  const fields = (await checkout.ask(["check-attr", "-z", "--stdin", "filter"], `${changed.join("\0")}\0`)).split("\0");
  // Each answer is the path, the attribute and its value.
  const large = changed.filter((name, index) => fields[3 * index + 2] === "lfs" && checkout.stat(name)?.isFile());
  if (large.length === 0) return;
  const lines = large.map((name) => `"${name.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"\n`).join("");
  const ids = (await checkout.ask(["hash-object", "-w", "--no-filters", "--stdin-paths"], lines)).split("\n");
  for (const [index, name] of large.entries()) after.set(name, `${after.get(name)?.split(" ")[0]} ${ids[index]}`);
}
