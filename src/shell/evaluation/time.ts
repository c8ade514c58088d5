import { cpuUsage } from "#runtime/process";
import type { Bytes } from "../../base/bytes.ts";
import { andThen } from "../../base/maybe.ts";
import type { Runner, Shell } from "./shell.ts";

const DEFAULT_FORMAT = "\nreal\t%3lR\nuser\t%3lU\nsys\t%3lS";
const TIME_FIELD = /%(?:[%P]|(\d?)(l?)([RUS]))/g;
const POSIX_FORMAT = "real %2R\nuser %2U\nsys %2S";

/** `1.500`, or in the long form `0m1.500s`. */
export function formatDuration(ms: number, places: number, long: boolean): Bytes {
  const whole = Math.floor(ms / 1000);
  const fraction =
    places > 0
      ? `.${String(Math.floor(ms % 1000))
          .padStart(3, "0")
          .slice(0, places)}`
      : "";
  return long ? `${Math.floor(whole / 60)}m${whole % 60}${fraction}s` : whole + fraction;
}

/** In microseconds: that of the whole Node process, and of the host's programs that have ended. */
function processorTime(shell: Shell): { user: number; system: number } {
  const { user, system } = cpuUsage();
  const children = shell.process.system.processes.host?.childTimes();
  return { user: user + (children?.user ?? 0), system: system + (children?.system ?? 0) };
}

/** The `time` keyword. */
export function timed(run: Runner, style: "default" | "posix"): Runner {
  return (shell) => {
    const startedAt = performance.now();
    const usedBefore = processorTime(shell);
    return andThen(run(shell), (status) => {
      const used = processorTime(shell);
      const [user, system] = [used.user - usedBefore.user, used.system - usedBefore.system];
      const ms: Record<string, number> = { R: performance.now() - startedAt, U: user / 1000, S: system / 1000 };
      const format = style === "posix" ? POSIX_FORMAT : (shell.state.variables.text("TIMEFORMAT") ?? DEFAULT_FORMAT);
      const invalid = /%\d?l?(.)/s.exec(format.replace(TIME_FIELD, ""))?.[1];
      if (invalid) return shell.fail(`TIMEFORMAT: \`${invalid}': invalid format character`, status);
      const report = format.replace(TIME_FIELD, (whole, places: Bytes, long: Bytes, clock?: Bytes) => {
        if (clock) return formatDuration(ms[clock], Math.min(3, Number(places || 3)), long !== "");
        return whole === "%%" ? "%" : ((100 * (ms.U + ms.S)) / (ms.R || 1)).toFixed(2);
      });
      if (format !== "") shell.printError(`${report}\n`);
      return status;
    });
  };
}
