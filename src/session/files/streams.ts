import { toBuffer, toBytes } from "../../base/bytes.ts";
import { CHUNK_SIZE, type OpenFile, type Waiter } from "../../kernel/open-file.ts";

// The web streams of `bash.fs`.

/** The app's own reads and writes have no process, so no signal or deadline interrupts them. */
const APP: Waiter = { wait: (promise) => promise };

/** The file is opened at the first read, so a stream that is never read holds nothing. */
export function readStream(
  open: () => Promise<OpenFile>,
  start: number,
  end: number,
  explain: (error: unknown) => unknown,
): ReadableStream<Uint8Array<ArrayBuffer>> {
  let opening: Promise<OpenFile> | undefined;
  let at = start;
  const close = async (): Promise<void> => {
    const file = opening;
    opening = undefined;
    (await file?.catch(() => undefined))?.release();
  };
  const pull = async (controller: ReadableStreamDefaultController<Uint8Array<ArrayBuffer>>): Promise<void> => {
    try {
      opening ??= open();
      const file = await opening;
      if (at === start && start > 0) file.seek(start);
      const chunk = at < end ? await file.read(Math.min(CHUNK_SIZE, end - at), APP) : "";
      at += chunk.length;
      if (chunk !== "") return controller.enqueue(toBuffer(chunk));
      await close();
      controller.close();
    } catch (error) {
      await close();
      throw explain(error);
    }
  };
  return new ReadableStream({ pull, cancel: close }, { highWaterMark: 0 });
}

/** `use` opens the file, has its argument fill it, and closes it. */
export function writeStream(
  use: (fill: (file: OpenFile) => Promise<void>) => Promise<void>,
): WritableStream<string | Uint8Array> {
  const { readable, writable } = new TransformStream<string | Uint8Array, string | Uint8Array>();
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  const done = use(async (file) => {
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      await file.write(toBytes(next.value), APP, true);
    }
    await file.save(APP);
  });
  // A failure rejects the write that is waiting, or the next.
  done.catch((error: unknown) => reader.cancel(error)).catch(() => undefined);
  return new WritableStream({
    write: (chunk) => writer.write(chunk),
    close: () => writer.close().finally(() => done),
    abort: (reason) => writer.abort(reason),
  });
}
