import type { Bytes } from "../../base/bytes.ts";
import type { Builtin } from "./builtin.ts";
import { breakOrContinue, exit, returnFrom, shift } from "./control.ts";
import { declare } from "./declare.ts";
import { echo } from "./echo.ts";

/** A builtin of a module that loads when it is first needed. */
function from<Module>(load: () => Promise<Module>, pick: (module: Module) => Builtin): Builtin {
  let builtin: Builtin = async (...given) => {
    builtin = pick(await load());
    return builtin(...given);
  };
  return (shell, args, name, arrays) => builtin(shell, args, name, arrays);
}

const aliases = () => import("./alias.ts");
const directories = () => import("./cd.ts");
const lookup = () => import("./type.ts");
const running = () => import("./run.ts");
const stack = () => import("./dirs.ts");
const resources = () => import("./resources.ts");
const introspection = () => import("./introspection.ts");
const jobs = () => import("./jobs.ts");
const options = () => import("./set.ts");
const test = from(
  () => import("./test.ts"),
  (module) => module.test,
);
const mapfile = from(
  () => import("./mapfile.ts"),
  (module) => module.mapfile,
);
const interactive = from(introspection, (module) => module.interactiveOnly);
const source = from(running, (module) => module.source);

// biome-ignore format: a table
export const BUILTINS: ReadonlyMap<Bytes, Builtin> = new Map(Object.entries<Builtin>({
  ".": source,
  ":": () => 0,
  "[": test,
  alias: from(aliases, (module) => module.alias),
  bg: from(jobs, (module) => module.resume),
  bind: interactive,
  break: breakOrContinue,
  builtin: from(running, (module) => module.builtin),
  caller: from(introspection, (module) => module.caller),
  cd: from(directories, (module) => module.cd),
  command: from(running, (module) => module.command),
  compgen: from(() => import("./compgen.ts"), (module) => module.compgen),
  complete: interactive,
  compopt: interactive,
  continue: breakOrContinue,
  declare,
  dirs: from(stack, (module) => module.dirs),
  disown: from(jobs, (module) => module.disown),
  echo,
  enable: from(introspection, (module) => module.enable),
  eval: from(running, (module) => module.evaluateArguments),
  exec: from(running, (module) => module.exec),
  exit,
  export: declare,
  false: () => 1,
  fc: interactive,
  fg: from(jobs, (module) => module.resume),
  getopts: from(() => import("./getopts.ts"), (module) => module.getopts),
  hash: from(lookup, (module) => module.hash),
  help: from(introspection, (module) => module.help),
  history: interactive,
  jobs: from(jobs, (module) => module.jobs),
  kill: from(() => import("./kill.ts"), (module) => module.kill),
  let: from(running, (module) => module.calculate),
  local: declare,
  logout: interactive,
  mapfile,
  popd: from(stack, (module) => module.popd),
  printf: from(() => import("./printf.ts"), (module) => module.printf),
  pushd: from(stack, (module) => module.pushd),
  pwd: from(directories, (module) => module.pwd),
  read: from(() => import("./read.ts"), (module) => module.read),
  readarray: mapfile,
  readonly: declare,
  return: returnFrom,
  set: from(options, (module) => module.set),
  shift,
  shopt: from(options, (module) => module.shopt),
  source,
  suspend: interactive,
  test,
  times: from(resources, (module) => module.times),
  trap: from(() => import("./trap.ts"), (module) => module.trap),
  true: () => 0,
  type: from(lookup, (module) => module.type),
  typeset: declare,
  ulimit: from(resources, (module) => module.ulimit),
  umask: from(resources, (module) => module.umask),
  unalias: from(aliases, (module) => module.unalias),
  unset: from(() => import("./unset.ts"), (module) => module.unset),
  wait: from(jobs, (module) => module.wait),
}));
