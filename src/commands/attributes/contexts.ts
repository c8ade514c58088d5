import { value } from "../shared/options.ts";

/** For the utilities that make files. GNU's ignore it too, on a system without SELinux. */
export const SECURITY_CONTEXT = value("-Z, --context[=CONTEXT]", "has no effect: there is no SELinux");
