/** A size as `ls -h` shows it: `512`, `1.5K`, `23M`, always rounded up. */
export function humanSize(bytes: number, base: 1000 | 1024 = 1024): string {
  if (bytes < base) return String(bytes);
  const units = base === 1000 ? "kMGTPE" : "KMGTPE";
  for (let power = 1; ; power++) {
    const tenths = Math.ceil((bytes * 10) / base ** power);
    if (tenths < 100) return (tenths / 10).toFixed(1) + units[power - 1];
    const whole = Math.ceil(bytes / base ** power);
    if (whole < base || power === units.length) return whole + units[power - 1];
  }
}
