import type { Bytes } from "../base/bytes.ts";
import { dirname, joinPath, resolvePath } from "../base/path.ts";
import type { Context, Invocation } from "./context.ts";
import type { Effects, Listing, Search } from "./effects.ts";
import { GitConfig } from "./git-config.ts";
import { programOf, wordsOf } from "./operand.ts";
import { isSecretName, SHOWS_NO_CONTENTS } from "./rules/secrets.ts";
import { isSecretFile, secretBelow } from "./secret-files.ts";
import { canonicalWords } from "./subcommands.ts";
import { trackedSecret } from "./tracked-secrets.ts";

/** A secret that a command would show, and the word of the command that leads to it. */
export interface Secret {
  readonly reason: Bytes;
  readonly word: Bytes;
}

/** Git's subcommands that print what files hold. */
const GIT_SHOWS_FILES = /^(?:show|diff|log|blame|annotate|cat-file|grep|whatchanged|diff-\w+)$/;
/** Modules that `python -m pip` would take from the working directory. */
const PIP_IMPORTS = new Set(
  wordsOf(`pip runpy types warnings importlib logging json typing re enum locale optparse subprocess random string email http
    token tokenize platform socket select ssl queue tempfile shutil csv copy collections functools datetime inspect`),
);

/** Finds what a command that seems only to read would expose: a secret, or the machine to the repository's code. */
export class Exposure {
  readonly #context: Context;
  readonly #configs = new Map<Bytes, Promise<GitConfig>>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** The repository's code that the command would run, as words to follow "runs". */
  async code({ argv }: Invocation, effects: Effects, cwd: Bytes): Promise<Bytes | undefined> {
    const { places, env, foreign = false } = this.#context;
    const name = argv[0].text;
    for (const entry of name.includes("/") ? [] : (env.get("PATH")?.split(":") ?? [])) {
      const directory = resolvePath(cwd, entry || ".");
      if (!places.isInWorkspace(directory) || /^\/(?:usr|s?bin)\b/.test(directory)) continue;
      const file = joinPath(directory, name);
      if (await places.isFile(file)) return `${file}, a program in the workspace`;
    }
    if (effects.importsFromCwd) {
      const module = (await places.list(cwd)).find((entry) => PIP_IMPORTS.has(entry.name.replace(/\.pyc?$/, "")));
      if (module) return `the project's ${module.name} in place of Python's own`;
    }
    for (const { name: file, holding } of effects.loads ?? []) {
      for (let directory = cwd; ; directory = dirname(directory)) {
        const path = joinPath(directory, file);
        const applies = holding ? holding.test((await places.text(path)) ?? "") : await places.exists(path);
        if (applies) return `code that the project chooses, through ${path}`;
        if (directory === "/" || !places.isInWorkspace(dirname(directory))) break;
      }
    }
    if (!effects.usesRepository) return undefined;
    return (await this.#gitConfig(cwd)).programFor(canonicalWords(argv).slice(1).join(" "), foreign);
  }

  async secret({ argv, listing }: Invocation, effects: Effects, cwd: Bytes | undefined): Promise<Secret | undefined> {
    const { places } = this.#context;
    const [, ...args] = canonicalWords(argv);
    if (SHOWS_NO_CONTENTS.has(programOf(argv[0].text)) || effects.showsNoContents) return undefined;
    if (effects.usesRepository && cwd !== undefined && (await this.#gitConfig(cwd)).showsCredential(args.join(" "))) {
      return { reason: "shows a password or token from git's settings", word: args[0] };
    }
    const gitShows = effects.usesRepository && GIT_SHOWS_FILES.test(args[0] ?? "");
    const isTracked = async (path: Bytes): Promise<boolean> => (await this.#gitConfig(cwd ?? "/")).tracks(path);
    for (const { operand, access, moves } of effects.paths ?? []) {
      const { kind, text } = operand;
      const reads = access === "read" || moves || (access === "mention" && gitShows);
      const path = reads && (kind === "known" || kind === "listed") ? places.absolute(cwd, text) : undefined;
      if (path === undefined) continue;
      const search = kind === "listed" ? { ...effects.search, ...searchOf(listing) } : effects.search;
      let file: Bytes | undefined;
      if (await isSecretFile(places, path)) file = text;
      else if (gitShows && text.includes(":") && isSecretName(`/${text.slice(text.lastIndexOf(":") + 1)}`)) file = text;
      else if (search) file = await secretBelow(places, await places.real(path), search, isTracked);
      if (file !== undefined) return { reason: `reads ${file}, which may hold secrets`, word: text };
    }
    if (!effects.showsTracked || cwd === undefined) return undefined;
    const { tree } = await this.#gitConfig(cwd);
    const file = tree && (await trackedSecret(places, tree, await places.real(cwd), effects.showsTracked));
    if (file !== undefined) return { reason: `may show the tracked file ${file}, which may hold secrets`, word: file };
    return undefined;
  }

  #gitConfig(cwd: Bytes): Promise<GitConfig> {
    const { places, env } = this.#context;
    const config = this.#configs.get(cwd) ?? places.real(cwd).then((real) => GitConfig.read(places, real, env));
    this.#configs.set(cwd, config);
    return config;
  }
}

function searchOf({ names, shallow, skipsHidden, tracked }: Partial<Listing> = {}): Search {
  return { only: names, except: undefined, shallow, skipsHidden, tracked };
}
