import { Buffer } from "#runtime/buffer";
import { type Bytes, fromBuffer } from "../../../base/bytes.ts";
import { DAY, daysFromCivil } from "../../../format/calendar.ts";
import { type NamedZone, namedZone, type ZoneState } from "../../../format/zone.ts";

// zoneinfo reads TZif files (RFC 8536). These are made from the JavaScript engine's own zones, as `date` uses them.

const FIRST = daysFromCivil(1920, 1, 1) * DAY;
const LAST = daysFromCivil(2100, 1, 1) * DAY;
/** Two changes that lie closer together than this, and undo each other, are missed. */
const STEP = 28 * DAY;
const QUARTER_HOUR = 900;

let last: { name: Bytes; data: Bytes } | undefined;

export function zoneFile(name: Bytes): Bytes | undefined {
  if (last?.name === name) return last.data;
  const zone = namedZone(name);
  if (zone) last = { name, data: encodeZone(zone) };
  return zone && last?.data;
}

function transitions({ offsetAt }: NamedZone): number[] {
  const found: number[] = [];
  for (let from = FIRST, offset = offsetAt(from); from < LAST; ) {
    let to = from + STEP;
    if (offsetAt(to) !== offset) {
      while (to - from > 1) {
        // Nearly every change falls on a quarter of an hour, so those are tried first.
        const unit = to - from >= 2 * QUARTER_HOUR ? QUARTER_HOUR : 1;
        const isLikelyEnd = to - from === QUARTER_HOUR;
        const middle = isLikelyEnd ? to - 1 : from + Math.floor((to - from) / 2 / unit) * unit;
        if (offsetAt(middle) === offset) from = middle;
        else to = middle;
      }
      found.push(to);
      offset = offsetAt(to);
    }
    from = to;
  }
  return found;
}

function encodeZone(zone: NamedZone): Bytes {
  const times = transitions(zone);
  const keys = [FIRST, ...times].map((time) => JSON.stringify(zone(time)));
  const distinct = [...new Set(keys)];
  const states = distinct.map((key): ZoneState => JSON.parse(key));
  const names = [...new Set(states.map(({ abbreviation }) => `\0${abbreviation}`))].join("").concat("\0");
  const body = [
    ...times.map((time) => int(Math.floor(time / 2 ** 32)) + int(time)),
    String.fromCharCode(...keys.slice(1).map((key) => distinct.indexOf(key))),
    ...states.map(
      ({ offset, daylight, abbreviation }) =>
        int(offset) + String.fromCharCode(Number(daylight), names.indexOf(`\0${abbreviation}\0`) + 1),
    ),
    names,
  ];
  // An empty block of version 1 comes first, and no rule for later times comes last.
  return `${header(0, 0, 0)}${header(times.length, states.length, names.length)}${body.join("")}\n\n`;
}

function header(times: number, states: number, nameBytes: number): Bytes {
  return "TZif2".padEnd(32, "\0") + [times, states, nameBytes].map(int).join("");
}

function int(value: number): Bytes {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32BE(value | 0);
  return fromBuffer(bytes);
}
