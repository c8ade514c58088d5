import { wordsOf } from "../operand.ts";
import { leadsWith, mentionsFlag } from "../options.ts";
import { isQuery } from "./queries.ts";

export interface Ban {
  /** Each can be given to `unban`. For a ban by argument, there is one. */
  readonly names: readonly string[];
  readonly reason: string;
  readonly instead: string;
  /** For a ban by argument. */
  readonly matches?: (program: string, args: readonly string[]) => boolean;
}

const ASK_THE_USER = "Tell the user what is needed, so that they can do it";
const INSTALL_VERBS = wordsOf(`install i in ins inst insta instal isnt isnta isntal isntall add
  update up upgrade udpate install-test it`);

function installsGlobally(args: readonly string[]): boolean {
  const line = ` ${args.join(" ")} `.split(" -- ", 1)[0];
  const global = mentionsFlag(args, "-g --global") && !/ --global[= ]false\b/.test(line);
  return (global || / --location[= ]global\b/.test(line)) && INSTALL_VERBS.some((verb) => leadsWith(args, [verb]));
}

/** The arguments that pip gets, if this runs pip. */
function pipArguments(program: string, args: readonly string[]): readonly string[] {
  if (/^pip[\d.]*$/.test(program)) return args;
  if (!/^(?:python|pypy|py)[\d.]*$/.test(program)) return [];
  const at = args.findIndex(
    (word, index) => /^-\w*mpip$/.test(word) || (word === "pip" && /^-\w*m$/.test(args[index - 1] ?? "")),
  );
  return at < 0 ? [] : args.slice(at + 1);
}

function globalInstall(program: string, local: string): Ban {
  return {
    names: [`${program} install -g`],
    reason: "a global install changes the machine, not the project",
    instead: `Install it in the project (${local}), and run it from there`,
    matches: (name, args) =>
      name === program &&
      (installsGlobally(args) || ["add", "upgrade"].some((verb) => leadsWith(args, ["global", verb]))),
  };
}

function toolInstall(program: string, verbs: string, instead: string): Ban {
  return {
    names: [`${program} install`],
    reason: "it installs outside the project",
    instead,
    matches: (name, args) => name === program && wordsOf(verbs).some((verb) => leadsWith(args, [verb])),
  };
}

/** Not banned in a jail, where the proxy holds them to the network policy. */
export const PROXIED: readonly string[] = ["curl", "wget"];

export const BANS: readonly Ban[] = [
  {
    names: ["curl"],
    reason: "it reaches the network",
    instead:
      "Use your fetch tool if you have one. To probe a local server, the user can pass --allow-localhost " +
      "(network.policy.allow), which provides a built-in curl that runs as plain `curl` (not with the system engine)",
  },
  {
    names: wordsOf(
      "curlie wget aria2c axel httpie http-prompt xh ssh scp nc telnet lynx links w3m chrome firefox safari",
    ),
    reason: "it reaches the network",
    instead: "Use your fetch tool if you have one. To probe a local server, the user can pass --allow-localhost",
  },
  {
    names: wordsOf("sudo su doas"),
    reason: "it raises privileges",
    instead: "Run the command without it, or ask the user to run it",
  },
  {
    names: wordsOf(`apt apt-get dpkg yum dnf rpm zypper pacman yay paru makepkg apk emerge opkg pkg pkg_add pkg_delete
      brew`),
    reason: "it manages the system's packages",
    instead: "Add a dependency to the project, or ask the user to install the package",
  },
  {
    names: wordsOf(`mount umount fdisk mkfs parted systemctl service chkconfig crontab at batch firewall-cmd iptables
      ufw pfctl ifconfig ip route`),
    reason: "it controls the state of the system",
    instead: ASK_THE_USER,
  },
  globalInstall("npm", "npm install -D"),
  globalInstall("pnpm", "pnpm add -D"),
  globalInstall("yarn", "yarn add -D"),
  {
    names: ["pip install --user"],
    reason: "it installs into the user's home, not the project",
    instead: "Make a virtual environment in the project (python3 -m venv .venv), and use .venv/bin/pip install",
    matches(program, args) {
      const words = pipArguments(program, args);
      return leadsWith(words, ["install"]) && mentionsFlag(words, "--user");
    },
  },
  {
    names: ["go test -exec"],
    reason: "it hands the tests to another program",
    instead: "Run go test without -exec",
    matches: (program, args) =>
      program === "go" && leadsWith(args, ["test"]) && args.some((word) => /^--?exec(?:=|$)/.test(word)),
  },
  toolInstall("go", "install", "Use go run, or go build -o with a path in the project"),
  toolInstall("cargo", "install", "Use cargo add for a dependency, or cargo run"),
  toolInstall("gem", "install i ins inst insta instal", "Add it to the Gemfile, and run bundle install"),
];

/** Reading forms that are not banned but still ask, since they may print secrets or reach a server. */
const ALSO_READS =
  /^(?:crontab -l$|(?:systemctl (?:cat|show|status)|(?:brew|dnf|yum|zypper|apk|pkg) (?:info|search|list|outdated|deps|config)|ufw status|iptables -n?[LS]|(?:fdisk|parted) -l|pacman -S[si])(?: |$))/;
const BY_NAME = new Map(BANS.flatMap((ban) => (ban.matches ? [] : ban.names.map((name) => [name, ban] as const))));
const BY_ARGUMENT = BANS.filter((ban) => ban.matches);

export function findBan(program: string, args: readonly string[]): { name: string; ban: Ban } | undefined {
  const name = program.startsWith("mkfs.") ? "mkfs" : program;
  const named = BY_NAME.get(name);
  if (named)
    return isQuery(program, args) || ALSO_READS.test(`${program} ${args.slice(0, 2).join(" ")}`)
      ? undefined
      : { name, ban: named };
  const ban = BY_ARGUMENT.find(({ matches }) => matches?.(program, args));
  return ban && { name: ban.names[0], ban };
}
