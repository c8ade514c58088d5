import { type Bytes, decode } from "../../base/bytes.ts";
import { dirname, isWithin } from "../../base/path.ts";
import type { Layout } from "./layout.ts";
import { lstat } from "./view.ts";

/** How programs report each thing that the jail does. */
const CAUSES: readonly (readonly [RegExp, string])[] = [
  [/read-only file system|\bEROFS\b/i, "only the workspace and the temporary directory can be changed"],
  [/resource busy|\bEBUSY\b/i, "what would later run outside the jail cannot be changed or moved"],
  [
    /network is unreachable|ENETUNREACH|EAI_AGAIN|failure in name resolution|could not resolve host/i,
    "the network is reached only through the proxy in HTTP_PROXY, and only by allowed hosts",
  ],
  [
    /\b(?:listen|connect) EPERM|(?:sock|connect).*operation not permitted|socket\.py.*\n(?:.*\n){0,4}.*not permitted/i,
    "Unix sockets cannot be used, since without Linux 7.1 and Perl the host's could not be kept apart. TCP on 127.0.0.1 works",
  ],
  [
    /\bconnect EACCES|\b(?:sock|connect).*permission denied|permission denied.*\b(?:sock|connect)/i,
    "the host's Unix sockets cannot be reached",
  ],
];
const ABSENCE = /no such file|not found|ENOENT|does not exist|permission denied|EACCES|cannot (?:access|open)/i;
const PATH = /(?<![\w.:/])\/[^\s'"`:,;()\xe2]+/g;

/** A sentence for the model, if the end of a failed call's output shows that the jail was the cause. */
export function explainFailure(output: Bytes, layout: Layout): string | undefined {
  const missing = output.split("\n").flatMap((line) => (ABSENCE.test(line) ? (line.match(PATH) ?? []) : []));
  const hidden = missing.find((path) => isHidden(path, layout));
  const cause = CAUSES.find(([pattern]) => pattern.test(output))?.[1] ?? (hidden && `${decode(hidden)} is hidden`);
  return (
    cause &&
    `the jail may have caused this: ${cause}. If there is no other way, run it again with outside: true, which asks the user`
  );
}

/** In a directory that is the jail's own, a missing file is the jail's doing only if the host has the way to it. */
function isHidden(path: Bytes, { binds }: Layout): boolean {
  const holder = binds.findLast((bind) => isWithin(bind.path, path));
  if (!holder?.hides || !holder.writable) return holder?.hides ?? false;
  const isMissing = (at: Bytes): boolean => !lstat(holder.source + at.slice(holder.path.length)) && !!lstat(at);
  return isMissing(path) || (path !== holder.path && isMissing(dirname(path)));
}
