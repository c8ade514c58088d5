import { existsSync, lstatSync, type PathLike, readdirSync, readlinkSync, type Stats } from "node:fs";
import { type Bytes, encode, isAscii, toBuffer } from "../../base/bytes.ts";
import { dirname, isWithin, joinPath } from "../../base/path.ts";
import { Failure } from "../../kernel/unwind.ts";
import { tryHost } from "../files/errors.ts";
import { realPath } from "../os/executables.ts";
import type { MountMap } from "./operands.ts";

const SYSTEM_DIRECTORIES = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"];
/** What programs need of `/etc`, which also holds the host's keys and passwords. */
const PUBLIC_SETTINGS =
  /^(ld[.-].*|alternatives|passwd|group|nsswitch\.conf|hosts?(\.conf)?|resolv\.conf|gai\.conf|services|protocols|localtime|timezone|locale\..*|os-release|mime\.types|magic|fonts|terminfo|ca-certificates|crypto-policies|(java|python|perl|php|ruby).*)$/;
const CERTIFICATES = [
  "ssl/certs",
  "ssl/cert.pem",
  "ssl/openssl.cnf",
  "pki/ca-trust",
  "pki/tls/certs",
  "pki/tls/cert.pem",
];

/** A place of the host, and where a program sees it. With no source, the place is covered by an empty directory. */
export interface Bind {
  readonly source: Bytes | undefined;
  readonly path: Bytes;
  readonly writable: boolean;
}

export function mountBinds({ mounts }: MountMap): Bind[] {
  return mounts.map(({ path, store: { onHost } }) => ({
    source: onHost && encode(onHost.root as string),
    path,
    writable: onHost?.readOnly === false,
  }));
}

/** The system's directories and the given install roots, read-only. */
export function systemBinds(installRoots: readonly Bytes[]): Bind[] {
  const settings = (tryHost(() => readdirSync("/etc", "latin1")) ?? []).filter((name) => PUBLIC_SETTINGS.test(name));
  const wanted = [
    ...SYSTEM_DIRECTORIES,
    ...[...settings, ...CERTIFICATES].map((name) => `/etc/${name}`),
    ...installRoots,
  ];
  const paths = [...new Set(wanted)];
  return paths
    .filter((path) => !paths.some((other) => other !== path && isWithin(other, path)))
    .map((path) => ({ source: realPath(path), path, writable: false }))
    .filter(({ source }) => source !== undefined);
}

/** The files that an isolated program sees. */
export class View {
  /** Shortest path first, so the root leads. */
  readonly binds: readonly Bind[];
  readonly #ownsRoot: boolean;

  /** Of two binds at one path, the later wins. `ownsRoot` says that mount points may be made in the root's source. */
  constructor(binds: readonly Bind[], ownsRoot: boolean) {
    const byPath = new Map(binds.map((bind) => [bind.path, bind]));
    this.binds = [...byPath.values()].sort((a, b) => a.path.length - b.path.length);
    this.#ownsRoot = ownsRoot;
  }

  /** For bubblewrap, with the arguments that mount `/proc`. Ask anew each time: the files may have changed. */
  arguments(proc: readonly Bytes[]): Bytes[] {
    const [root, ...others] = this.binds;
    for (const bind of others) this.#checkUnmoved(bind);
    const isWhole = root.writable
      ? this.#ownsRoot
      : others.every(({ path }) => exists(root.source, path)) && exists(root.source, "/proc");
    // Mount points are left behind in what they are made in, and /etc would get dozens.
    const hidesSettings = isWhole && root.writable && list(joinPath(root.source ?? "", "etc")).length === 0;
    const covered = others.filter(({ source }) => source === undefined).map(({ path }) => path);
    const sealed = [...covered, ...(isWhole ? [] : ["/"]), ...(hidesSettings ? ["/etc"] : [])];
    return [
      ...(isWhole ? bindArguments(root) : this.#entryArguments(root)),
      ...(hidesSettings ? ["--tmpfs", "/etc"] : []),
      ...["--dev", "/dev", ...proc],
      ...others.flatMap(bindArguments),
      ...sealed.flatMap((path) => ["--remount-ro", path]),
    ];
  }

  /** A root that cannot take mount points is shown entry by entry, in an empty one that can. */
  #entryArguments({ source, writable }: Bind): Bytes[] {
    if (source === undefined) return [];
    const taken = new Set(["/dev", "/proc", ...this.binds.map(({ path }) => path)]);
    return list(source).flatMap((name) => {
      const [path, entry] = [`/${name}`, joinPath(source, name)];
      if (taken.has(path)) return [];
      const target = tryHost(() => readlinkSync(toBuffer(entry), "latin1"));
      return target === undefined ? bindArguments({ source: entry, path, writable }) : ["--symlink", target, path];
    });
  }

  /** Bubblewrap follows links, at both ends of a bind, and a script may have put one where a directory was. */
  #checkUnmoved({ source, path }: Bind): void {
    const holder = this.binds.findLast((other) => other.path !== path && isWithin(other.path, path));
    let moved = source !== undefined && this.#liesInWritable(source) && realPath(source) !== source;
    for (let at = path; holder?.writable && holder.source && at !== holder.path; at = dirname(at)) {
      moved ||= lstat(joinPath(holder.source, at.slice(holder.path.length)))?.isSymbolicLink() ?? false;
    }
    if (moved)
      throw new Failure(`refused: ${path} must be mounted for it, but has been moved or replaced by a link`, 126);
  }

  #liesInWritable(path: Bytes): boolean {
    return this.binds.some(({ source, writable }) => writable && source && source !== path && isWithin(source, path));
  }
}

function bindArguments({ source, path, writable }: Bind): Bytes[] {
  return source === undefined ? ["--tmpfs", path] : [writable ? "--bind" : "--ro-bind", source, path];
}

function exists(root: Bytes | undefined, path: Bytes): boolean {
  return root !== undefined && existsSync(toBuffer(joinPath(root, path)));
}

export function list(directory: Bytes): Bytes[] {
  return tryHost(() => readdirSync(toBuffer(directory), "latin1")) ?? [];
}

/** For Node's calls. A string is quicker, and Deno takes nothing else in some. */
export function pathLike(path: Bytes): PathLike {
  return isAscii(path) ? path : toBuffer(path);
}

export function lstat(path: Bytes): Stats | undefined {
  return tryHost(() => lstatSync(pathLike(path), { throwIfNoEntry: false }));
}
