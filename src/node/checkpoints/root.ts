import { lstatSync, type PathLike, type Stats } from "node:fs";
import { sep } from "node:path";
import { type Bytes, decode, encode, isAscii, toBuffer } from "../../base/bytes.ts";
import type { HostPath } from "../../base/path.ts";
import { errorCode } from "../files/errors.ts";
import { HostStore } from "../files/store.ts";

const IF_PRESENT = { throwIfNoEntry: false } as const;

/** A workspace's directory. A path in it starts with `/`, and its own is "". */
export class Root {
  readonly path: HostPath;
  /** All contents are read and written through this, which no link leads out of. */
  readonly store: HostStore;

  constructor(path: HostPath) {
    this.path = path;
    this.store = new HostStore(path);
  }

  /** A name need not be UTF-8. */
  locate(path: Bytes): PathLike {
    return isAscii(path) ? this.path + path : Buffer.concat([Buffer.from(this.path), toBuffer(path)]);
  }

  hostPathOf(path: Bytes): HostPath {
    return this.path + decode(path).replaceAll("/", sep);
  }

  /** The path in the workspace of a real path of the host, if it lies there. */
  pathOf(hostPath: HostPath): Bytes | undefined {
    if (!hostPath.startsWith(this.path + sep)) return undefined;
    return encode(hostPath.slice(this.path.length).replaceAll(sep, "/"));
  }

  /** Undefined if nothing is there, or if it is out of reach. */
  stat(at: PathLike): Stats | undefined {
    try {
      return lstatSync(at, IF_PRESENT);
    } catch (error) {
      if (["ENOTDIR", "EACCES", "EPERM", "ENAMETOOLONG", "ELOOP"].includes(String(errorCode(error)))) return undefined;
      throw error;
    }
  }
}

/** The root is its own parent. */
export function parentOf(path: Bytes): Bytes {
  return path.slice(0, path.lastIndexOf("/"));
}
