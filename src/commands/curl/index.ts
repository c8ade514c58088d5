import type { Bytes } from "../../base/bytes.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import type { Command } from "../../kernel/system.ts";
import { helpText, versionText } from "../shared/utility.ts";
import type { Task } from "./attempt.ts";
import { REMOTE_NAME } from "./destination.ts";
import { BadUsage, CurlError } from "./errors.ts";
import { type Expansion, expandGlobs } from "./globs.ts";
import { CURL_VERSION } from "./headers.ts";
import { type CurlArguments, OPTIONS, parseArguments } from "./options.ts";
import { makePlan, type Plan } from "./plan.ts";
import { Reporter } from "./reporter.ts";
import { fetchWithRetries } from "./retry.ts";
import { writeOut } from "./write-out.ts";

const MANUAL = {
  usage: "[OPTION]... URL...",
  summary: "Transfer data over HTTP or HTTPS, within the session's network policy.",
  options: OPTIONS,
  notes: `Differences:
A request that the policy refuses exits with 7 and says why, even under -s. So do --proxy, --resolve,
--connect-to, --unix-socket, --cacert, --location-trusted and schemes other than http and https.
Certificates are verified even under -k. Only HTTP/1.1 is spoken, with no Expect header and no progress meter.
Content-Length always matches the body. Cookies typed with -b are not sent to another origin.`,
};

export const curl: Command = async (process) => {
  try {
    const args = parseArguments(process.argv.slice(1));
    if (args.options.showHelp) await process.stdout.write(helpText("curl", MANUAL));
    else if (args.options.showVersion) await process.stdout.write(versionText("curl", `curl ${CURL_VERSION}`));
    else return await fetchAll(process, args);
    return 0;
  } catch (error) {
    if (error instanceof CurlError) await process.warn(`(${error.code}) ${error.message}`);
    else if (error instanceof BadUsage)
      await process.warn(`${error.message}\ncurl: try 'curl --help' for more information`);
    else throw error;
    return error.code;
  }
};

/** Gives the exit code of the last transfer. */
async function fetchAll(process: Process, args: CurlArguments): Promise<number> {
  if (urlsOf(args).length === 0) throw new BadUsage("no URL specified!");
  const plan = await makePlan(process, args, new Reporter(process, args.options));
  let status = 0;
  for (const task of tasksOf(args)) {
    await process.tick(16);
    const attempt = await fetchWithRetries(plan, task);
    if (plan.format !== undefined) await writeOut(plan, plan.format, attempt);
    status = attempt.error?.code ?? 0;
    if (status !== 0 && args.options.failEarly) break;
  }
  await saveCookies(plan);
  return status;
}

/** The operands and the values of `--url`, in the order given. */
function urlsOf({ operands, given }: CurlArguments): Bytes[] {
  const urls = [...operands];
  for (const { key, value, position } of given.toReversed()) if (key === "url") urls.splice(position, 0, value);
  return urls;
}

/** The first `-o` or `-O` and the first `-T` belong to the first URL, and so on. */
function* tasksOf(args: CurlArguments): Generator<Task> {
  const { options, given } = args;
  const outputs = given.filter(({ key }) => key === "output" || key === "remoteName");
  const expand = (text: Bytes): Iterable<Expansion> => (options.globOff ? [{ text, matches: [] }] : expandGlobs(text));
  for (const [index, pattern] of urlsOf(args).entries()) {
    const named = outputs.at(index);
    const isRemote = named ? named.key === "remoteName" : options.remoteNameAll;
    for (const { text: upload } of expand(options.upload.at(index) ?? "")) {
      for (const { text: url, matches } of expand(pattern)) {
        const name = named?.value.replace(/#(\d+)/g, (mark, number: string) => matches[Number(number) - 1] ?? mark);
        yield { url, index, upload: upload || undefined, output: isRemote ? REMOTE_NAME : (name ?? "-") };
      }
    }
  }
}

async function saveCookies({ process, options: { cookieJar }, jar, reporter }: Plan): Promise<void> {
  if (cookieJar === undefined || !jar) return;
  if (cookieJar === "-") return process.stdout.write(jar.save());
  await process.fs
    .writeFile(cookieJar, jar.save())
    .catch((caught) => reporter.warn(`failed to save cookies in ${cookieJar}: ${systemError(caught).message}`));
}
