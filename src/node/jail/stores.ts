import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { isWithin, resolvePath } from "../../base/path.ts";
import { SystemError } from "../../kernel/errno.ts";
import type { Access, Mount, OpenFlags } from "../../kernel/filesystem.ts";
import type { OpenFile, Waiter } from "../../kernel/open-file.ts";
import { HostStore } from "../files/store.ts";
import { hostPlatform } from "../os/platform.ts";
import type { Layout } from "./layout.ts";
import { lstat } from "./view.ts";

/** The jail's view, for the built-in shell, which runs outside it. `empty` is a directory to cover `/proc` with. */
export function layoutMounts(layout: Layout, empty: Bytes, mounts: boolean): Mount[] {
  const directories = layout.binds.filter(({ source }) => lstat(`${source}/`)?.isDirectory());
  // In this process, `/proc/self` is the app.
  const covers = mounts ? ["/proc", "/dev"].map((path) => ({ path, source: empty, writable: false })) : [];
  return [...directories, ...covers].map(({ path, source, writable }) => ({
    path,
    store: new LayoutStore(source, path, writable, layout),
  }));
}

/** One directory of a layout, in which the shell's own reads and writes are held to the same rules as its programs'. */
export class LayoutStore extends HostStore {
  readonly #path: Bytes;
  readonly #writable: boolean;
  readonly #layout: Layout;

  constructor(source: Bytes, path: Bytes, writable: boolean, layout: Layout) {
    super(hostPlatform().toHost(source));
    this.#path = path;
    this.#writable = writable;
    this.#layout = layout;
  }

  override allows(path: Bytes, access: Access): boolean {
    return !this.#isHidden(path) && (access !== "write" || this.#isWritable(path)) && super.allows(path, access);
  }

  override open(path: Bytes, flags: OpenFlags, waiter: Waiter): Maybe<OpenFile> {
    if (this.#isHidden(path)) throw new SystemError("EACCES");
    return super.open(path, flags, waiter);
  }

  override peekFile(path: Bytes): Bytes | undefined {
    return this.#isHidden(path) ? undefined : super.peekFile(path);
  }

  protected override checkChange(path: Bytes, removes: boolean): void {
    if (!this.#isWritable(path)) throw new SystemError("EROFS");
    const { binds, guard } = this.#layout;
    const isPinned = (kept: Bytes): boolean => isWithin(this.#whole(path), kept) && lstat(kept) !== undefined;
    // Otherwise `.vscode` could be moved aside, and made anew with other tasks.
    if (removes && [...binds.map((bind) => bind.path), ...guard.paths].some(isPinned)) throw new SystemError("EBUSY");
  }

  #isWritable(path: Bytes): boolean {
    const whole = this.#whole(path);
    const bind = this.#layout.binds.find((other) => other.path === whole);
    return (bind?.writable ?? this.#writable) && !this.#layout.guard.isGuarded(whole);
  }

  #isHidden(path: Bytes): boolean {
    const whole = this.#whole(path);
    return path !== "/" && this.#layout.binds.some((bind) => bind.hides && bind.path === whole);
  }

  #whole(path: Bytes): Bytes {
    return resolvePath(this.#path, `.${path}`);
  }
}
