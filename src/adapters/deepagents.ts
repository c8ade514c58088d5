import {
  BaseSandbox,
  type ExecuteResponse,
  type FileDownloadResponse,
  type FileOperationError,
  type FileUploadResponse,
} from "deepagents";
import { isRecord } from "../base/shape.ts";
import type { Bash } from "../bash.ts";
import { LACKS_CAPABILITY } from "../session/options/settings.ts";
import { internalsOf } from "../tool/internals.ts";

const FILE_ERRORS: Readonly<Record<string, FileOperationError>> = {
  ENOENT: "file_not_found",
  EISDIR: "is_directory",
  EACCES: "permission_denied",
  EPERM: "permission_denied",
  EROFS: "permission_denied",
  ENOTDIR: "invalid_path",
  EEXIST: "invalid_path",
  ELOOP: "invalid_path",
  EINVAL: "invalid_path",
  ENAMETOOLONG: "invalid_path",
};

/** A sandbox as the `backend` of a deep agent, whose file tools and `execute` then share its files. */
export class NacreSandbox extends BaseSandbox {
  readonly id: string;
  readonly #bash: Bash;

  constructor(bash: Bash) {
    super();
    const { form, hasCapability, storedAs } = internalsOf(bash);
    if (form === "workspace")
      throw new Error("a deep agent's file tools would bypass a workspace's policy: mount the directory in a sandbox");
    if (!hasCapability) throw new Error(LACKS_CAPABILITY);
    this.id = storedAs ?? `nacre-${crypto.randomUUID()}`;
    this.#bash = bash;
  }

  async execute(command: string): Promise<ExecuteResponse> {
    const { output, exitCode, droppedBytes } = await this.#bash.exec(command);
    return { output, exitCode, truncated: droppedBytes > 0 };
  }

  async uploadFiles(files: [string, Uint8Array][]): Promise<FileUploadResponse[]> {
    const { fs } = this.#bash;
    const responses: FileUploadResponse[] = [];
    for (const [path, content] of files) {
      const parent = path.slice(0, path.lastIndexOf("/") + 1) || ".";
      const writing = fs.mkdir(parent, { recursive: true }).then(() => fs.writeFile(path, content));
      responses.push({ path, error: await writing.then(() => null, fileError) });
    }
    return responses;
  }

  downloadFiles(paths: string[]): Promise<FileDownloadResponse[]> {
    const download = (path: string): Promise<FileDownloadResponse> =>
      this.#bash.fs.readFile(path).then(
        (content) => ({ path, content, error: null }),
        (error) => ({ path, content: null, error: fileError(error) }),
      );
    return Promise.all(paths.map(download));
  }
}

/** A failure that the protocol has no word for, such as a full disk, is thrown as it is. */
function fileError(error: unknown): FileOperationError {
  const known = isRecord(error) && FILE_ERRORS[String(error.code)];
  if (!known) throw error;
  return known;
}
