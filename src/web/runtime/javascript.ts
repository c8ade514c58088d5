import { unavailable } from "../../guests/bridge/unavailable.ts";

export const runNode = unavailable("it needs a thread that can wait for the session's files");
