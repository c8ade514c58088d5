import { decode } from "../base/bytes.ts";
import type { Backend, BashOptions } from "../session/options/options.ts";
import type { SessionParts } from "../session/session.ts";
import type { ToolSetting } from "./context.ts";
import { MOST_SHOWN } from "./tool.ts";

const GIT_ADVICE = `To commit, look at git status, diff and log first, stage files by name, and pass the message in a quoted heredoc:
git commit -m "$(cat <<'EOF'
Subject

Why it changed.
EOF
)"
Pass a pull request's text the same way: gh pr create --title "..." --body "$(cat <<'EOF' ... EOF)". Push or amend only when asked.`;

const SHORT_GIT_ADVICE =
  "To commit, look at git status and diff first, stage files by name, and pass the message in a quoted heredoc. Push or amend only when asked.";

/** Some clients cut a description at 2,048 characters. */
const LONGEST = 2000;

/** How much a description says. */
interface Detail {
  readonly advice: "full" | "short" | "least";
  /** The most characters for the list of bans. */
  readonly bans: number;
  readonly namesUtilities: boolean;
  /** The most characters for a path, or for a list of mounts or URLs. The app's commands get four times as many. */
  readonly room: number;
}

/** From the fullest to the briefest. What the model could find out for itself goes first. */
const DETAILS: readonly Detail[] = [
  { advice: "full", bans: 200, namesUtilities: true, room: LONGEST },
  { advice: "short", bans: 200, namesUtilities: true, room: LONGEST },
  { advice: "short", bans: 200, namesUtilities: false, room: LONGEST },
  ...[LONGEST, 400, 300, 200, 150, 100, 60, 30].map(
    (room): Detail => ({ advice: "least", bans: Math.min(room, 100), namesUtilities: false, room }),
  ),
];

/** The commands that are still named where there is no room to name all. */
const NOTABLE = ["apply_patch", "curl", "git", "jq", "node", "python3", "rg", "sqlite3", "yq"];

/** The bans that a model is likeliest to meet. */
const COMMON_BANS = ["sudo", "curl", "wget", "ssh", "scp", "su"];

/** Every sentence follows from the configuration, so the model can rely on it. */
export function describeBash(context: ToolSetting): string {
  let text = "";
  for (const detail of DETAILS) {
    text = describe(context, detail);
    if (text.length <= LONGEST) break;
  }
  return text;
}

function describe({ session: { parts }, names }: ToolSetting, detail: Detail): string {
  const { settings, workspace, platform } = parts;
  const facts = [
    ...(workspace ? workspaceFacts(parts, detail) : sandboxFacts(parts, detail)),
    customFacts(settings.options, detail),
    mountFacts(settings.options, detail),
    networkFacts(parts, detail),
    ...policyFacts(parts, detail),
    settings.shared
      ? "Variables, functions, aliases and the working directory carry over from call to call."
      : "Each call starts a fresh shell: files persist, but variables and cd do not.",
    limitFacts(parts),
    `Output over ${MOST_SHOWN} characters keeps its head and tail, and names a full log that you can grep.`,
  ];
  const advice = [
    detail.advice !== "least" &&
      "Set working_dir rather than using cd. Quote paths with spaces. Chain dependent commands with && in one call.",
    `Prompts get no input unless you set tty and use ${names.input}.`,
    `Use run_in_background for servers and watchers, with no trailing &, and not for builds, tests or git. Read a job with ${names.output}, and stop it with ${names.kill}.`,
    detail.advice !== "least" &&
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
  const git = { full: [GIT_ADVICE], short: [SHORT_GIT_ADVICE], least: [] }[detail.advice];
  return [...sections, ...(parts.hasGit ? git : [])].join("\n\n");
}

function sandboxFacts(
  { commands, startDirectory, settings }: SessionParts,
  { namesUtilities, room }: Detail,
): string[] {
  const place = `It runs in a sandbox, starting in ${clip(decode(startDirectory), room)}. Files are in memory unless mounted.`;
  if (settings.engine.program) return [place, "The host's bash and its system programs run there, confined."];
  const hasNetwork = Boolean(settings.options.network?.policy?.allow?.length) || commands.isChosen("curl");
  const names = commands.names().filter((name) => name !== "curl" || hasNetwork);
  const isCustom = (name: string): boolean => Object.hasOwn(settings.options.customCommands ?? {}, decode(name));
  const notable = names.filter((name) => !isCustom(name) && (commands.isChosen(name) || NOTABLE.includes(name)));
  return [
    place,
    namesUtilities
      ? `Beside bash's builtins, only these commands exist (utilities act as GNU's): ${decode(names.join(" "))}`
      : `Beside bash's builtins, only the commands in /usr/bin exist: the usual utilities, which act as GNU's, and ${listed(notable.map(decode), room)}`,
    ...(commands.has("python3") && !commands.isChosen("python3") ? [pythonFacts(settings.options)] : []),
  ];
}

function customFacts({ customCommands = {} }: BashOptions, { room }: Detail): string | undefined {
  const commands = Object.entries(customCommands);
  if (commands.length === 0) return undefined;
  const share = Math.floor((4 * room) / commands.length);
  const entries = commands.map(([name, command]) => {
    const description = typeof command === "function" ? undefined : command.description?.replace(/\s+/g, " ").trim();
    const left = share - name.length - " (), ".length;
    return description && left >= Math.min(description.length, 20) ? `${name} (${clip(description, left)})` : name;
  });
  return `The app adds these commands: ${listed(entries, 4 * room)}`;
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

function workspaceFacts(
  { workspace, startDirectory, platform, host, settings }: SessionParts,
  { room }: Detail,
): (string | false | undefined)[] {
  const tools = { Linux: "GNU tools", macOS: "BSD tools", Unix: "BSD tools", Windows: "built-in GNU-style utilities" }[
    platform.name
  ];
  const writable = settings.options.confinement?.writable?.length ? ", the directories that the user added" : "";
  return [
    `It runs on the user's ${platform.name} machine (${tools}), starting in ${clip(decode(startDirectory), room)}, with every program on PATH.`,
    workspace?.worktree &&
      `This is a fresh git worktree on the branch ${clip(workspace.worktree.branch, room)}. It has none of the main checkout's uncommitted or ignored files (.env, node_modules), so install dependencies first.`,
    settings.auto
      ? `It runs unasked, in a jail: only the workspace${writable} and /tmp can be changed, git hooks cannot, and the home directory is hidden. If the jail stops something needed, rerun it with outside: true, which asks the user.`
      : host?.jail && `Only the workspace${writable} and the temporary directory are writable.`,
  ];
}

function mountFacts({ filesystem }: BashOptions, { room }: Detail): string | undefined {
  const mounts = new Map(filesystem?.mounts?.map(({ path, backend }) => [path, describeBackend(backend)]));
  if (mounts.size > 0)
    return `Mounts: ${listed(
      [...mounts].map(([path, what]) => `${path} (${what})`),
      room,
    )}.`;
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

function networkFacts({ settings, workspace, host, commands }: SessionParts, { room }: Detail): string | undefined {
  const { policy, hostPrograms } = settings.options.network ?? {};
  if (settings.auto && !hostPrograms && !host?.variables.has("HTTP_PROXY")) return "There is no network.";
  if (settings.auto && !hostPrograms)
    return "The network is reached through a proxy, which asks the user about each new host. Your servers on localhost work.";
  const hasBuiltInCurl = settings.engine.gated && !commands.isChosen("curl");
  const urls = ((hasBuiltInCurl && policy?.allow) || []).map(
    ({ protocol = "*", hostname = "*", port, pathname = "" }) =>
      `${protocol}://${hostname}${port === undefined ? "" : `:${port}`}${pathname}`,
  );
  const methods = policy?.methods ? ` (${listed(policy.methods, room)})` : "";
  const curl = urls.length > 0 ? `curl reaches only ${listed(urls, room)}${methods}.` : undefined;
  if (!host) return curl ?? "There is no network.";
  const jailed = policy?.allow?.length
    ? "Host programs reach the allowed hosts through a proxy."
    : "Host programs have no network.";
  const programs = host.jail && !hostPrograms ? jailed : !workspace && "Host programs have the network.";
  return [curl, programs].filter(Boolean).join(" ");
}

function policyFacts({ approvals, settings }: SessionParts, { bans }: Detail): string[] {
  if (!approvals) return [];
  const first = [...(settings.policy?.deny ?? []), ...COMMON_BANS];
  const isFirst = (name: string): number => Number(first.includes(name));
  const banned = approvals.banned.toSorted((a, b) => isFirst(b) - isFirst(a));
  return [
    ...(settings.auto
      ? []
      : ["Commands that only read within the project run at once. Others may need the user's approval."]),
    ...(banned.length > 0 ? [`Banned, so do not try or work around them: ${listed(banned, bans)}.`] : []),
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

/** As many items as fit, and how many do not. */
function listed(items: readonly string[], room: number): string {
  let length = 0;
  const shown = items.filter((item) => {
    length += item.length + ", ".length;
    return length <= room + ", ".length;
  });
  const rest = items.length - shown.length;
  if (rest === 0) return shown.join(", ");
  return shown.length > 0 ? `${shown.join(", ")} and ${rest} more` : `${rest}, too long to name here`;
}

function clip(text: string, room: number): string {
  return text.length <= room ? text : `${text.slice(0, room - 3).toWellFormed()}...`;
}
