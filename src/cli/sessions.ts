import { readFile, writeFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { check } from "../base/shape.ts";
import { storeAt } from "../node/stores/address.ts";
import type { SessionStore } from "../session/durable/store.ts";
import { exportSession, importSession } from "../session/durable/transfer.ts";
import { SESSION_NAME } from "../session/options/option-shapes.ts";
import { parseFlags } from "./flags.ts";

const FLAGS = { store: { type: "string" }, json: { type: "boolean" } } as const;

/** With no file, or `-`, a snapshot goes to stdout or comes from stdin. */
const ACTIONS: Readonly<Record<string, (store: SessionStore, name: string, file: string) => Promise<void>>> = {
  async export(store, name, file) {
    if (file === "-" && process.stdout.isTTY) throw new Error("a snapshot is binary: name a file, or redirect stdout");
    const snapshot = await exportSession(store, name);
    if (file === "-") process.stdout.write(snapshot);
    else await writeFile(file, snapshot, { mode: 0o600 });
  },
  async import(store, name, file) {
    await importSession(store, name, await (file === "-" ? buffer(process.stdin) : readFile(file)));
  },
  async remove(store, name) {
    if (!(await store.remove(name))) throw new Error(`the session ${JSON.stringify(name)} does not exist`);
  },
};

export async function sessionsCommand(args: string[]): Promise<number> {
  const { values: flags, positionals } = parseFlags(args, FLAGS, Infinity);
  const [action = "list", name, file = "-"] = positionals;
  const mostWords = action === "list" ? 1 : action === "remove" ? 2 : 3;
  const isValid = action === "list" || (Object.hasOwn(ACTIONS, action) && name !== undefined);
  if (!isValid || positionals.length > mostWords)
    throw new Error("sessions takes list, export NAME [FILE], import NAME [FILE] or remove NAME");
  if (flags.store === undefined) throw new Error("sessions needs --store DIR or --store postgres://…");
  if (name !== undefined) check(SESSION_NAME, name, ["NAME"]);
  const store = await storeAt(flags.store);
  try {
    await (action === "list" ? list(store, flags.json) : ACTIONS[action](store, name, file));
    return 0;
  } catch (error) {
    console.error(`nacre sessions: ${(error as Error).message || (error as NodeJS.ErrnoException).code}`);
    return 1;
  }
}

async function list(store: SessionStore, asJson = false): Promise<void> {
  const sessions = await store.list();
  const lines = sessions.map(({ name, updatedAt }) => `${updatedAt}  ${name}`);
  console.log(asJson ? JSON.stringify(sessions) : lines.join("\n") || "There are no sessions.");
}
