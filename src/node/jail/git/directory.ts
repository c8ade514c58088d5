import * as fs from "node:fs";
import type { Bytes } from "../../../base/bytes.ts";
import { tryHost } from "../../files/errors.ts";
import { pathLike } from "../view.ts";

const { O_RDONLY, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK } = fs.constants;
const LARGEST_FILE = 1 << 30;

export interface FileCopy {
  readonly data: Buffer;
  readonly stat: fs.Stats;
}

/**
 * A directory that programs in the jail may be changing. It is held open and follows no link, so that putting a link in
 * the place of an entry leads nowhere. A failure gives undefined: the caller tries again later.
 */
export class OpenDirectory {
  readonly #fd: number;

  private constructor(fd: number) {
    this.#fd = fd;
  }

  static open(path: fs.PathLike): OpenDirectory | undefined {
    const fd = tryHost(() => fs.openSync(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
    return fd === undefined ? undefined : new OpenDirectory(fd);
  }

  names(): Bytes[] | undefined {
    return tryHost(() => fs.readdirSync(this.#at("."), "latin1"));
  }

  stat(name: Bytes): fs.Stats | undefined {
    return tryHost(() => fs.lstatSync(this.#at(name), { throwIfNoEntry: false }));
  }

  enter(name: Bytes, makes: boolean): OpenDirectory | undefined {
    if (makes) tryHost(() => fs.mkdirSync(this.#at(name)));
    return OpenDirectory.open(this.#at(name));
  }

  read(name: Bytes): FileCopy | undefined {
    const fd = tryHost(() => fs.openSync(this.#at(name), O_RDONLY | O_NOFOLLOW | O_NONBLOCK));
    if (fd === undefined) return undefined;
    try {
      const stat = fs.fstatSync(fd);
      return stat.isFile() && stat.size <= LARGEST_FILE ? { data: fs.readFileSync(fd), stat } : undefined;
    } finally {
      fs.closeSync(fd);
    }
  }

  /** Replaces a file at one stroke, with one that cannot be run. It keeps its time, by which git judges an index. */
  write(name: Bytes, { data, stat }: FileCopy): fs.Stats | undefined {
    const draft = this.#at(`nacre-${crypto.randomUUID()}.lock`);
    const fd = tryHost(() => fs.openSync(draft, "wx", stat.mode & 0o666));
    if (fd === undefined) return undefined;
    const written = tryHost(() => {
      fs.writeFileSync(fd, data);
      fs.futimesSync(fd, stat.atimeMs / 1000, stat.mtimeMs / 1000);
      fs.renameSync(draft, this.#at(name));
      return fs.fstatSync(fd);
    });
    fs.closeSync(fd);
    if (!written) tryHost(() => fs.unlinkSync(draft));
    return written;
  }

  /** Removes a file, or a directory that is empty. Says whether it is gone. */
  remove(name: Bytes): boolean {
    tryHost(() => (this.stat(name)?.isDirectory() ? fs.rmdirSync : fs.unlinkSync)(this.#at(name)));
    return this.stat(name) === undefined;
  }

  close(): void {
    fs.closeSync(this.#fd);
  }

  #at(name: Bytes): fs.PathLike {
    const path = `/proc/self/fd/${this.#fd}/${name}`;
    return pathLike(path);
  }
}
