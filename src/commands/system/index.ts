import type { Catalogue } from "../shared/catalogue.ts";

export const systemCommands: Catalogue = {
  arch: async () => (await import("./machine.ts")).arch,
  env: async () => (await import("./env.ts")).env,
  groups: async () => (await import("./identity.ts")).groups,
  hostname: async () => (await import("./machine.ts")).hostname,
  id: async () => (await import("./identity.ts")).id,
  logname: async () => (await import("./identity.ts")).logname,
  nice: async () => (await import("./wrappers.ts")).nice,
  nohup: async () => (await import("./wrappers.ts")).nohup,
  nproc: async () => (await import("./machine.ts")).nproc,
  printenv: async () => (await import("./env.ts")).printenv,
  ps: async () => (await import("./ps.ts")).ps,
  sleep: async () => (await import("./sleep.ts")).sleep,
  stdbuf: async () => (await import("./wrappers.ts")).stdbuf,
  sync: async () => (await import("./machine.ts")).sync,
  timeout: async () => (await import("./timeout.ts")).timeout,
  tty: async () => (await import("./machine.ts")).tty,
  uname: async () => (await import("./machine.ts")).uname,
  whoami: async () => (await import("./identity.ts")).whoami,
};
