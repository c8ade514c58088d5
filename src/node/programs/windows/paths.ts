import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import type { Bytes } from "../../../base/bytes.ts";
import type { Platform } from "../../../kernel/platform.ts";
import { tryHost } from "../../files/errors.ts";
import type { Launch } from "../launch.ts";

/** A whole word, or what follows `--option=`, `NAME=` or a one-letter option. */
const PATH_WORD = /^((?:-{0,2}[\w.-]+=|-[A-Za-z])?)(\/(?:tmp(?=\/|$)|unc\/[^/]+\/[^/]+|[a-z]\/[^/]*))(.*)$/s;

/** Scripts know `C:\src` as `/c/src`, and programs do not. So such paths among the arguments and variables are respelt. */
export function withWindowsPaths(launch: Launch, platform: Platform): Launch {
  const respell = (word: Bytes): Bytes => {
    const [, prefix, start, rest] = PATH_WORD.exec(word) ?? [];
    if (start === undefined) return word;
    if (start === "/tmp") return prefix + platform.toHostArgument(platform.toVirtual(tmpdir())) + rest;
    // `/a/d` may be a script for sed, and `/c` a switch of cmd.exe. A path starts with something that exists.
    const isPath = tryHost(() => existsSync(platform.toHost(/\.\w+$/.test(start) ? start.slice(0, 2) : start)));
    return isPath ? prefix + platform.toHostArgument(start + rest) : word;
  };
  const env = new Map([...launch.env].map(([name, value]) => [name, name === "PATH" ? value : respell(value)]));
  return { ...launch, argv: launch.argv.map(respell), env };
}
