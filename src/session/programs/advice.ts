import type { Bytes } from "../../base/bytes.ts";
import type { CommandSet } from "./command-set.ts";

/** The runtime that does the same job, which is the best advice where the session has it. */
const NEAREST_RUNTIME: ReadonlyMap<Bytes, Bytes> = new Map([
  ["python2", "python3"],
  ["ruby", "python3"],
  ["php", "python3"],
  ["uv", "pip"],
  ["nodejs", "node"],
  ["sqlite", "sqlite3"],
]);

const SUBSTITUTES: readonly (readonly [names: string, substitute: string])[] = [
  ["python python2 python3 node nodejs ruby php", "awk, jq, bc or bash itself"],
  ["perl", "sed -E, awk or grep -P"],
  ["http httpie", "curl"],
  ["vi vim nvim nano emacs ed", "sed -i, patch or a heredoc"],
  ["bat", "cat, head or sed -n"],
  ["fd fdfind locate", "find or rg --files"],
  ["ag ack", "rg or grep -r"],
  ["7z rar unrar", "tar, gzip, xz, zstd or zip"],
  ["rsync", "cp -a"],
  ["md5 openssl", "md5sum, sha256sum or base64"],
  ["dos2unix", "sed -i 's/\\r$//'"],
];

/** What a model can do about a command that the sandbox lacks. */
export function sandboxAdvice(name: Bytes, commands: CommandSet): Bytes {
  const runtime = NEAREST_RUNTIME.get(name);
  const substitute =
    runtime && commands.has(runtime) ? runtime : SUBSTITUTES.find(([names]) => names.split(" ").includes(name))?.[1];
  const instead = substitute ? `use ${substitute} in its place` : "`ls /bin` lists the commands";
  const option = commands.isLeftOut(name) ? "turn it on with the runtimes option, or " : "";
  return `nacre: ${instead}; the app can ${option}add a host program with commands: ["${name}"] or --command ${name}`;
}
