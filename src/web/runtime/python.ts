import { unavailable } from "../../guests/bridge/unavailable.ts";
import type { RunPython } from "../../guests/python/commands.ts";

export const runPython: RunPython = unavailable("only Node can confine Python");
