import type { Bytes } from "../../base/bytes.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { quoteIfNeeded, quoteName } from "../shared/quote.ts";
import { isSameFile } from "../shared/walk.ts";

export interface Watched {
  readonly name: Bytes;
  /** Undefined while the file is missing. */
  input: Input | undefined;
}

interface Following {
  readonly byName: boolean;
  readonly retry: boolean;
  readonly pid: number | undefined;
  readonly intervalMs: number;
  heading(name: Bytes, source: object): Bytes;
}

/** Prints what is added to the files, until none is left or the awaited process has ended. */
export async function follow(process: Process, files: readonly Watched[], settings: Following): Promise<number> {
  for (;;) {
    if (!settings.retry && files.every((file) => !file.input)) {
      await process.warn("no files remaining");
      return 1;
    }
    const writerEnded = settings.pid !== undefined && !process.system.processes.find(settings.pid);
    for (const file of files) {
      await printAdded(process, file, settings);
      if (file.name !== "-" && (file.input ? settings.byName : settings.retry)) await checkName(process, file);
    }
    if (writerEnded) return 0;
    await process.sleep(Math.max(1, settings.intervalMs));
  }
}

async function printAdded(process: Process, file: Watched, settings: Following): Promise<void> {
  const { input, name } = file;
  if (!input) return;
  if ((await input.file.stat()).size < (input.file.position ?? 0)) {
    await process.warn(`${quoteIfNeeded(name)}: file truncated`);
    input.file.seek(0);
  }
  while (input.file.ready) {
    const chunk = await input.read();
    if (chunk === "") return;
    await process.stdout.write(settings.heading(name, file) + chunk);
  }
}

/** Notices a file that has gone, appeared or been replaced. */
async function checkName(process: Process, file: Watched): Promise<void> {
  const old = file.input;
  const name = quoteName(file.name);
  try {
    const [before, now] = [await old?.file.stat(), await process.fs.stat(file.name)];
    if (now.kind === "directory" || (before && isSameFile(before, now))) return;
    file.input = await process.openInput(file.name);
    await process.warn(`${name} has ${old ? "been replaced" : "appeared"};  following new file`);
  } catch (caught) {
    const { message } = systemError(caught);
    file.input = undefined;
    if (old) await process.warn(`${name} has become inaccessible: ${message}`);
  }
  old?.close();
}
