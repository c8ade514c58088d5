import type { Catalogue } from "../shared/catalogue.ts";

export const fileCommands: Catalogue = {
  basename: async () => (await import("./names.ts")).basename,
  chgrp: async () => (await import("./chown.ts")).chgrp,
  chmod: async () => (await import("./chmod.ts")).chmod,
  chown: async () => (await import("./chown.ts")).chown,
  cp: async () => (await import("./copy/cp.ts")).cp,
  dirname: async () => (await import("./names.ts")).dirname,
  install: async () => (await import("./copy/install.ts")).install,
  link: async () => (await import("./copy/ln.ts")).link,
  ln: async () => (await import("./copy/ln.ts")).ln,
  mkdir: async () => (await import("./mkdir.ts")).mkdir,
  mkfifo: async () => (await import("./mkfifo.ts")).mkfifo,
  mktemp: async () => (await import("./mktemp.ts")).mktemp,
  mv: async () => (await import("./copy/mv.ts")).mv,
  readlink: async () => (await import("./realpath.ts")).readlink,
  realpath: async () => (await import("./realpath.ts")).realpath,
  rm: async () => (await import("./rm.ts")).rm,
  rmdir: async () => (await import("./rmdir.ts")).rmdir,
  unlink: async () => (await import("./copy/ln.ts")).unlink,
  which: async () => (await import("./which.ts")).which,
};
