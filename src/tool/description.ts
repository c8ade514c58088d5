import { decode } from "../base/bytes.ts";
import type { Backend, BashOptions } from "../session/options/options.ts";
import type { SessionParts } from "../session/session.ts";
import type { ToolContext } from "./context.ts";
import { MOST_SHOWN } from "./output.ts";

const GIT_ADVICE = `To commit, look at git status, diff and log first, stage files by name, and pass the message in a quoted heredoc:
git commit -m "$(cat <<'EOF'
Subject

Why it changed.
EOF
)"
Pass a pull request's text the same way: gh pr create --title "..." --body "$(cat <<'EOF' ... EOF)". Push or amend only when asked.`;

/** Some clients cut a description at this many characters. */
const LONGEST = 2048;

/** The commands that are still named where there is no room to name all. */
const NOTABLE = ["apply_patch", "curl", "git", "jq", "node", "python3", "rg", "sqlite3", "yq"];

/** Where the jail needs the room. */
const SHORT_GIT_ADVICE =
  "To commit, look at git status and diff first, stage files by name, and pass the message in a quoted heredoc. Push or amend only when asked.";

/** Every sentence follows from the configuration, so the model can rely on it. */
export function describeBash(context: ToolContext): string {
  const full = describe(context, true);
  return full.length < LONGEST ? full : describe(context, false);
}

function describe({ session: { parts }, names }: ToolContext, hasRoom: boolean): string {
  const { settings, workspace, platform } = parts;
  const facts = [
    ...(workspace ? workspaceFacts(parts) : sandboxFacts(parts, hasRoom)),
    mountFacts(settings.options),
    networkFacts(parts),
    ...policyFacts(parts),
    settings.shared
      ? "Variables, functions, aliases and the working directory carry over from call to call."
      : "Each call starts a fresh shell: files persist, but variables and cd do not.",
    limitFacts(parts),
    `Output over ${MOST_SHOWN} characters keeps its head and tail, and names a full log that you can grep.`,
  ];
  const advice = [
    "Set working_dir rather than using cd. Quote paths with spaces. Chain dependent commands with && in one call.",
    `Prompts get no input unless you set tty and use ${names.input}.`,
    `Use run_in_background for servers and watchers, with no trailing &, and not for builds, tests or git. Read a job with ${names.output}, and stop it with ${names.kill}.`,
    "If you have tools for reading, searching and editing these files, prefer them to cat, grep and sed.",
    workspace &&
      platform.name === "Windows" &&
      "Write paths with forward slashes (C:/src), and run cmd's own commands with cmd /c.",
  ];
  const bullets = (lines: (string | false | undefined)[]): string =>
    lines.flatMap((line) => (line ? `- ${line}` : [])).join("\n");
  const sections = [
    `Runs a bash script, and gives its output and exit code.\n${bullets(facts)}`,
    `Usage:\n${bullets(advice)}`,
  ];
  return [...sections, ...(parts.hasGit ? [settings.auto || !hasRoom ? SHORT_GIT_ADVICE : GIT_ADVICE] : [])].join(
    "\n\n",
  );
}

function sandboxFacts({ commands, startDirectory, settings }: SessionParts, hasRoom: boolean): string[] {
  const place = `It runs in a sandbox, starting in ${decode(startDirectory)}. Files are in memory unless mounted.`;
  if (settings.engine.program) return [place, "The host's bash and its system programs run there, confined."];
  const hasNetwork = Boolean(settings.options.network?.policy?.allow?.length) || commands.isChosen("curl");
  const names = commands.names().filter((name) => name !== "curl" || hasNetwork);
  const notable = names.filter((name) => commands.isChosen(name) || NOTABLE.includes(name));
  return [
    place,
    hasRoom
      ? `Beside bash's builtins, only these commands exist (utilities act as GNU's): ${decode(names.join(" "))}`
      : `Beside bash's builtins, only the commands in /usr/bin exist: the usual utilities, which act as GNU's, and ${decode(notable.join(" "))}`,
    ...(commands.has("python3") && !commands.isChosen("python3") ? [pythonFacts(settings.options)] : []),
  ];
}

function pythonFacts({ python, network }: BashOptions): string {
  const sources = [
    python?.packages && "/usr/share/python-wheels",
    network?.policy?.allow?.length && "an index, if its URL is allowed",
  ].filter(Boolean);
  const pip =
    sources.length > 0 ? `installs wheels from ${sources.join(" and from ")}` : "has no index to install from";
  return `python3 is CPython 3.14 with its standard library, and pip ${pip}.`;
}

function workspaceFacts({
  workspace,
  startDirectory,
  platform,
  host,
  settings,
}: SessionParts): (string | false | undefined)[] {
  const tools = { Linux: "GNU tools", macOS: "BSD tools", Unix: "BSD tools", Windows: "built-in GNU-style utilities" }[
    platform.name
  ];
  const custom = Object.keys(settings.options.customCommands ?? {});
  const writable = settings.options.confinement?.writable?.length ? ", the directories that the user added" : "";
  return [
    `It runs on the user's ${platform.name} machine (${tools}), starting in ${decode(startDirectory)}, with every program on PATH.`,
    custom.length > 0 && `The app adds these commands: ${custom.join(" ")}`,
    workspace?.worktree &&
      `This is a fresh git worktree on the branch ${workspace.worktree.branch}. It has none of the main checkout's uncommitted or ignored files (.env, node_modules), so install dependencies first.`,
    settings.auto
      ? `It runs unasked, in a jail: only the workspace${writable} and /tmp can be changed, git hooks cannot, and the home directory is hidden. If the jail stops something needed, rerun it with outside: true, which asks the user.`
      : host?.jail && `Only the workspace${writable} and the temporary directory are writable.`,
  ];
}

function mountFacts({ filesystem }: BashOptions): string | undefined {
  const mounts = new Map(filesystem?.mounts?.map(({ path, backend }) => [path, describeBackend(backend)]));
  if (mounts.size > 0) return `Mounts: ${[...mounts].map(([path, what]) => `${path} (${what})`).join(", ")}.`;
}

function describeBackend(backend: Backend): string {
  if (!("kind" in backend)) return "the app's storage";
  const words = {
    memory: "memory",
    host: "real files",
    read_only: "read-only",
    overlay: "changes are kept apart from the originals",
  };
  return words[backend.kind];
}

function networkFacts({ settings, workspace, host, commands }: SessionParts): string | undefined {
  const { policy, hostPrograms } = settings.options.network ?? {};
  if (settings.auto && !hostPrograms && !host?.variables.has("HTTP_PROXY")) return "There is no network.";
  if (settings.auto && !hostPrograms)
    return "The network is reached through a proxy, which asks the user about each new host. Your servers on localhost work.";
  const hasBuiltInCurl = settings.engine.gated && !commands.isChosen("curl");
  const urls = ((hasBuiltInCurl && policy?.allow) || []).map(
    ({ protocol = "*", hostname = "*", port, pathname = "" }) =>
      `${protocol}://${hostname}${port === undefined ? "" : `:${port}`}${pathname}`,
  );
  const methods = policy?.methods ? ` (${policy.methods.join(", ")})` : "";
  const curl = urls.length > 0 ? `curl reaches only ${urls.join(", ")}${methods}.` : undefined;
  if (!host) return curl ?? "There is no network.";
  const jailed = policy?.allow?.length
    ? "Host programs reach the allowed hosts through a proxy."
    : "Host programs have no network.";
  const programs = host.jail && !hostPrograms ? jailed : !workspace && "Host programs have the network.";
  return [curl, programs].filter(Boolean).join(" ");
}

function policyFacts({ approvals, settings }: SessionParts): string[] {
  if (!approvals) return [];
  return [
    ...(settings.auto
      ? []
      : ["Commands that only read within the project run at once. Others may need the user's approval."]),
    ...(approvals.banned.length > 0
      ? [`Banned, so do not try or work around them: ${approvals.banned.join(", ")}.`]
      : []),
  ];
}

function limitFacts({ settings: { limits, autoBackgroundSecs } }: SessionParts): string {
  const bounds = [
    [limits.maxExecutionTimeSecs, "s"],
    [limits.maxCommandCount, "commands"],
    [limits.maxLoopIterations, "shell loop iterations"],
  ].flatMap(([value, unit]) => (value === Infinity ? [] : `${value} ${unit}`));
  return [
    bounds.length > 0 && `A call may use ${bounds.join(", ")}.`,
    limits.maxJobTimeSecs < Infinity && `A job may run for ${limits.maxJobTimeSecs} s.`,
    autoBackgroundSecs < limits.maxExecutionTimeSecs &&
      `A call still running after ${autoBackgroundSecs} s becomes a background job.`,
  ]
    .filter(Boolean)
    .join(" ");
}
