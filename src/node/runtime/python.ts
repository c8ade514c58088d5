export { runPython } from "../python/command.ts";
