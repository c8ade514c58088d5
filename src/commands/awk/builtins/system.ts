import { secondsFromCivil } from "../../../format/calendar.ts";
import { strftime } from "../../../format/strftime.ts";
import { fromWallClock, UTC } from "../../../format/zone.ts";
import { isTrue, toNumber } from "../runtime/values.ts";
import { type Builtins, scalar } from "./define.ts";

const TIME_SPECIFICATION = new RegExp(`^${String.raw`\s*([-+]?\d+)(?!\d)`.repeat(6)}`);

function now(): number {
  return Math.floor(Date.now() / 1000);
}

export const SYSTEM_FUNCTIONS: Builtins = {
  system: scalar(1, 1, ([command], runtime) => runtime.redirections.system(runtime.text(command))),
  close: scalar(1, 2, ([name, end], runtime) => runtime.redirections.close(runtime.text(name), end === "to")),
  fflush: scalar(0, 1, ([name = ""], runtime) => runtime.redirections.flush(runtime.text(name))),
  systime: scalar(0, 0, now),
  strftime: scalar(0, 3, ([format, time = now(), utc = 0], runtime) => {
    const seconds = Math.trunc(toNumber(time));
    if (!Number.isSafeInteger(seconds)) return "";
    const pattern = runtime.text(format ?? runtime.setting("PROCINFO", "strftime"));
    return strftime(pattern, { seconds, nanoseconds: 0 }, isTrue(utc) ? UTC : runtime.zone, "libc");
  }),
  mktime: scalar(1, 2, ([text, utc = 0], runtime) => {
    const [, year, month, day, hour, minute, second] = TIME_SPECIFICATION.exec(runtime.text(text))?.map(Number) ?? [];
    const wall = secondsFromCivil({ year, month, day, hour, minute, second });
    return Number.isSafeInteger(wall) ? fromWallClock(isTrue(utc) ? UTC : runtime.zone, wall) : -1;
  }),
};
