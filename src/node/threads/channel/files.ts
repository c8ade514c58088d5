import type { BashFiles } from "../../../session/files/app-files.ts";

// `BashFiles` crosses as one function, since every run of a custom command is given one.

type Method = keyof BashFiles;
export type PackedFiles = (method: Method, ...args: unknown[]) => Promise<unknown>;
type Reader = Pick<ReadableStreamDefaultReader<Uint8Array<ArrayBuffer>>, "read" | "cancel">;
type Writer = Pick<WritableStreamDefaultWriter<string | Uint8Array>, "write" | "close" | "abort">;

export function packFiles(files: BashFiles): PackedFiles {
  return async (method, ...args) => {
    const result: unknown = Reflect.apply(files[method], files, args);
    if (method === "createReadStream") {
      const reader = (result as ReadableStream).getReader();
      return { read: () => reader.read(), cancel: () => reader.cancel() } satisfies Reader;
    }
    if (method !== "createWriteStream") return result;
    const writer = (result as WritableStream).getWriter();
    return {
      write: (chunk) => writer.write(chunk),
      close: () => writer.close(),
      abort: (reason) => writer.abort(reason),
    } satisfies Writer;
  };
}

export function unpackFiles(call: PackedFiles): BashFiles {
  const forward =
    (method: Method) =>
    (...args: unknown[]) =>
      call(method, ...args) as Promise<never>;
  return {
    readFile: forward("readFile"),
    writeFile: forward("writeFile"),
    stat: forward("stat"),
    lstat: forward("lstat"),
    readdir: forward("readdir"),
    mkdir: forward("mkdir"),
    rm: forward("rm"),
    rename: forward("rename"),
    symlink: forward("symlink"),
    readlink: forward("readlink"),
    chmod: forward("chmod"),
    createReadStream(...args) {
      let reader: Promise<Reader> | undefined;
      const pull = async (controller: ReadableStreamDefaultController): Promise<void> => {
        reader ??= forward("createReadStream")(...args);
        const { done, value } = await (await reader).read();
        if (done) controller.close();
        else controller.enqueue(value);
      };
      return new ReadableStream({ pull, cancel: async () => (await reader)?.cancel() }, { highWaterMark: 0 });
    },
    createWriteStream(...args) {
      const writer: Promise<Writer> = forward("createWriteStream")(...args);
      return new WritableStream({
        start: () => writer,
        write: async (chunk) => (await writer).write(chunk),
        close: async () => (await writer).close(),
        abort: async (reason) => (await writer).abort(reason),
      });
    },
  };
}
