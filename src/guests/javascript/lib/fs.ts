import { Buffer } from "./buffer.ts";
import { lacking } from "./errors.ts";
import { constants, Dirent, files, kindOf, type Options, optionsOf, Stats } from "./files.ts";
import { later, promised, withCallback } from "./loop.ts";
import { createInterface } from "./readline.ts";
import { CHUNK, stream } from "./streams.ts";

type StreamOptions = Options & { flags?: string; fd?: number; start?: number; end?: number; highWaterMark?: number };
type Done = (error?: Error | null) => void;

/** The opening and closing that both kinds of file stream share. */
function lifecycle(path: unknown, flags: string, options: StreamOptions, file: { fd?: number }) {
  return {
    construct(this: NodeJS.EventEmitter, done: Done) {
      withCallback(() => {
        file.fd = options.fd ?? files.open(path, options.flags ?? flags, options.mode);
        this.emit("open", file.fd);
        this.emit("ready");
      })(done);
    },
    destroy(error: Error | null, done: Done) {
      withCallback(() => file.fd === undefined || files.close(file.fd))((failure: Error) => done(error ?? failure));
    },
  };
}

function createReadStream(path: unknown, given?: StreamOptions | string) {
  const options = optionsOf(given);
  const { start, end = Infinity, highWaterMark = CHUNK } = options;
  const file: { fd?: number } = {};
  const counts = { path, bytesRead: 0, close: () => void reader.destroy() };
  const next = (): Buffer | null => {
    const position = (start ?? 0) + reader.bytesRead;
    const chunk = Buffer.allocUnsafe(Math.max(0, Math.min(highWaterMark, end + 1 - position)));
    const size = files.read(file.fd as number, chunk, 0, chunk.length, start === undefined ? null : position);
    reader.bytesRead += size;
    return size > 0 ? chunk.subarray(0, size) : null;
  };
  const read = () =>
    withCallback(next)((error: Error, chunk: Buffer) => (error ? reader.destroy(error) : reader.push(chunk)));
  const encoding = (options.encoding ?? undefined) as BufferEncoding;
  const reader: InstanceType<typeof stream.Readable> & typeof counts = Object.assign(
    new stream.Readable({ ...lifecycle(path, "r", options, file), highWaterMark, encoding, read }),
    counts,
  );
  return reader;
}

function createWriteStream(path: unknown, given?: StreamOptions | string) {
  const options = optionsOf(given);
  const file: { fd?: number } = {};
  const counts = { path, bytesWritten: 0, close: (done?: () => void) => void writer.end(done) };
  const writev = (parts: { chunk: Buffer }[], done: Done) =>
    withCallback(() => {
      const position = options.start === undefined ? undefined : options.start + writer.bytesWritten;
      writer.bytesWritten += files.write(
        file.fd as number,
        Buffer.concat(parts.map(({ chunk }) => chunk)),
        0,
        Infinity,
        position,
      );
    })(done);
  const defaultEncoding = (options.encoding ?? undefined) as BufferEncoding;
  const writer: InstanceType<typeof stream.Writable> & typeof counts = Object.assign(
    new stream.Writable({ ...lifecycle(path, "w", options, file), defaultEncoding, writev }),
    counts,
  );
  return writer;
}

function fileHandle(fd: number) {
  const bound =
    (work: (fd: number, ...args: never[]) => unknown) =>
    (...args: never[]) =>
      promised(() => work(fd, ...args));
  let isOpen = true;
  const release = (): number => {
    isOpen = false;
    return fd;
  };
  const reader = (options?: StreamOptions) => createReadStream(undefined, { ...options, fd: release() });
  return {
    fd,
    readFile: bound(files.readFile),
    writeFile: bound(files.writeFile),
    appendFile: bound(files.appendFile),
    stat: bound(files.fstat),
    sync: bound(files.fsync),
    truncate: bound(files.ftruncate),
    close: bound(() => (isOpen ? files.close(release()) : undefined)),
    read: bound((_, buffer: Buffer = Buffer.alloc(CHUNK), ...rest: number[]) => ({
      bytesRead: files.read(fd, buffer, ...rest),
      buffer,
    })),
    write: bound((_, buffer: Buffer, ...rest: number[]) => ({
      bytesWritten: files.write(fd, buffer, ...rest),
      buffer,
    })),
    createReadStream: reader,
    createWriteStream: (options?: StreamOptions) => createWriteStream(undefined, { ...options, fd: release() }),
    readLines: () => createInterface({ input: reader() }),
  };
}

const forms = (suffix: string, form: (work: (...args: never[]) => unknown) => unknown) =>
  Object.fromEntries(Object.entries(files).map(([name, work]) => [name + suffix, form(work)]));

export const promises = {
  ...forms(
    "",
    (work) =>
      (...args: never[]) =>
        promised(() => work(...args)),
  ),
  ...lacking({}, "fs.promises.", "watch chown statfs"),
  constants,
  open: (...args: Parameters<typeof files.open>) => promised(() => fileHandle(files.open(...args))),
  async opendir(path: unknown) {
    const entries = files.readdir(path, { withFileTypes: true });
    return {
      path,
      read: async () => entries.shift() ?? null,
      async close() {},
      async *[Symbol.asyncIterator]() {
        yield* entries;
      },
    };
  },
};

export const fs = {
  ...forms("", withCallback),
  ...forms("Sync", (work) => work),
  ...lacking({}, "fs.", "watch watchFile chown chownSync opendir opendirSync statfs statfsSync"),
  ...{ constants, promises, Dirent, Stats, createReadStream, createWriteStream },
  existsSync: (path: unknown) => kindOf(path) !== undefined,
  exists: (path: unknown, done: (exists: boolean) => void) => later(() => done(kindOf(path) !== undefined)),
};
