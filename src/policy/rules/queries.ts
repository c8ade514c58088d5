import type { Effects, ProjectFile } from "../effects.ts";
import { isKnown, type Operand, textsOf, wordsOf } from "../operand.ts";

// The forms in which toolchains and system tools only report: a version, a list, a status.

const NAME = String.raw`[\w@*][\w@*.:+=-]*`;
const NAMES = `(?: ${NAME})*`;
/** Any of these options, and names that are no paths. */
const withAny = (options: string): string => `(?: (?:${options}|${NAME}|@[\\w-]+/[\\w.-]+))*`;
const PIP = `--version|-V|(?:list|freeze|show|check)${withAny("-[vfl]|--(?:format=\\w+|format|user|local|all|files|not-required)")}`;

/** Programs, and a pattern for all their arguments. */
const QUERIES: readonly (readonly [names: string, args: string])[] = [
  [
    `node npm npx pnpm yarn bun deno corepack tsc python pip pipx uv poetry pdm conda mamba ruff black mypy pytest ruby gem
    bundle perl php composer java javac mvn gradle cargo rustc rustup rustfmt gcc g++ cc c++ clang clang++ ld make cmake ninja
    meson gdb dotnet swift dart elixir ghc julia rscript docker podman docker-compose terraform gh aws hg svn psql mysql sqlite3
    redis-cli redis-server pkg-config protoc shellcheck pandoc yq zsh vim eslint prettier brew apt apt-get dpkg rpm
    dnf systemctl ldd nvcc pyenv rbenv fnm volta`,
    "--version",
  ],
  ["node npm npx pnpm yarn bun tsc ruby perl php gem gcc clang make docker lua nginx mvn terraform", "-v"],
  ["python cargo rustc rustup deno uv psql mysql tmux", "-V|-VV|-vV"],
  ["java javac kotlin kotlinc ffmpeg ffprobe sqlite3", "-version"],
  ["go zig docker podman helm terraform tofu openssl gh", "version"],
  ["kubectl", "version --client"],
  ["node npm python pip cargo rustc go make gcc docker uv", "--help"],
  ["pip", PIP],
  ["python", `-m pip (?:${PIP})`],
  ["uv", `pip (?:${PIP})`],
  [
    "npm pnpm",
    `(?:-g )?(?:ls|list|ll|why|explain|root|prefix)${withAny("-[galp]|--(?:depth|omit)(?:=\\w+)?|--(?:all|json|long|global|prod|parseable)")}|config get (?:prefix|cache)`,
  ],
  ["npm", "run|run-script"],
  ["yarn", `(?:list|why)${withAny("--depth(?:=\\d+)?|--pattern")}`],
  ["ip", `(?:a|addr) (?:s|sh)${NAMES}`],
  ["mount", `-l|-t ${NAME}`],
  ["df", "(?:-[hHkmiTP]+ )*/(?:tmp|home|var)?"],
  ["gem", `list${withAny("--local")}`],
  ["conda mamba", `list${withAny("-n")}|env list`],
  ["pipx", "list"],
  ["pyenv rbenv", "versions?"],
  ["rustup", "show|toolchain list|(?:target|component) list(?: --installed)?"],
  ["go", "env(?: (?!GOPROXY|GOAUTH)[A-Z_0-9]+)+"],
  ["dotnet", "--info|--list-sdks|--list-runtimes"],
  ["php", "-m"],
  ["pkg-config", `--(?:modversion|exists|list-all|cflags|libs)${withAny("--cflags|--libs")}`],
  ["docker podman", `compose version|(?:ps|images|(?:image|container|volume|network) ls)${withAny("-[aq]+|--all")}`],
  ["uname lsb_release sw_vers lscpu lsblk lsmem lsmod vm_stat", "(?:-[a-zA-Z]+)?"],
  ["nvidia-smi hostnamectl timedatectl mount ifconfig", ""],
  ["ifconfig", String.raw`-a|[a-z]+\d*`],
  ["ss netstat", "(?:-[tulnpaxr46]+ ?)*"],
  ["lsof", String.raw`(?:(?:-[nPt]*i ?(?:tcp|TCP)?(?::\d+)?|-[nPt]+|-sTCP:LISTEN) ?)+`],
  ["route", "-n|"],
  [
    "ip",
    `(?:-(?:[46cjos]|br|brief|json) )*(?:a|addr|address|l|link|r|route|n|neigh|rule)(?: (?:show|list|ls|get)${NAMES})?`,
  ],
  [
    "systemctl",
    `(?:--(?:user|no-pager) )*(?:--failed|(?:status|is-active|is-enabled|is-failed|is-system-running|list-[a-z-]+)${withAny("-[alqn]|--(?:user|no-pager|all|failed|full|quiet|(?:type|state)(?:=\\w+)?)")})`,
  ],
  ["service", `--status-all|${NAME} status`],
  [
    "dpkg dpkg-query",
    String.raw`(?:-[lLsSW]|--(?:list|listfiles|status|search|get-selections|print-architecture))(?: [^-\s]\S*)*`,
  ],
  ["apt apt-cache", `(?:list|show|search|policy|depends|rdepends)${withAny("--installed|--upgradable")}`],
  ["rpm", String.raw`-q[ailfR]*(?: [\w/*.+][\w/*.+-]*)*`],
  ["dnf yum", `list (?:--)?installed${NAMES}`],
  ["pacman", `-Q[ilqse]*${NAMES}`],
  ["apk", `(?:info|list)${withAny("-[veLI]|--installed")}`],
  ["brew", `(?:list|ls|leaves|--prefix)${withAny("--versions|--formula|--cask")}`],
];

const RUST: ProjectFile[] = ["rust-toolchain", "rust-toolchain.toml"].map((name) => ({ name, holding: /\bpath\b/ }));
const PACKAGE_MANAGER: ProjectFile = { name: "package.json", holding: /"packageManager"\s*:\s*"[^"]*:/ };

/** Files with which a project makes even these forms run code of its choosing. */
const LOADS: Readonly<Record<string, readonly ProjectFile[]>> = {
  cargo: RUST,
  rustc: RUST,
  rustfmt: RUST,
  rustup: RUST,
  yarn: [
    { name: ".yarnrc.yml", holding: /yarnPath|plugins/ },
    { name: ".yarnrc", holding: /yarn-path/ },
    PACKAGE_MANAGER,
  ],
  pnpm: [{ name: ".pnpmfile.cjs" }, { name: ".npmrc", holding: /pnpmfile/ }, PACKAGE_MANAGER],
  mvn: [{ name: ".mvn/jvm.config" }, { name: ".mvn/extensions.xml" }],
  gradle: [{ name: "gradle.properties", holding: /agent|java\.home/ }],
  composer: [{ name: "vendor" }],
  poetry: [{ name: ".poetry" }],
  uv: [{ name: ".venv" }],
  pytest: ["conftest.py", "tests", "test", "pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini"].map((name) => ({
    name,
  })),
};

const PATTERNS = QUERIES.map(([names, args]) => ({
  names: new Set(wordsOf(names)),
  args: new RegExp(`^(?:${args})$`),
}));
const LONGEST_QUERY = 500;

/** `python3.12` is `python`, and `gcc-13` is `gcc`. */
function family(program: string): string {
  return program.replace(/(?<=^(?:python|pip|gcc|g\+\+|clang))-?[\d.]+$/, "");
}

export function isQuery(program: string, args: readonly string[]): boolean {
  const name = family(program);
  const line = args.join(" ");
  return line.length <= LONGEST_QUERY && PATTERNS.some(({ names, args }) => names.has(name) && args.test(line));
}

/** The effects of a command that only reports, if it is one. */
export function queryEffects(program: string, args: readonly Operand[]): Effects | undefined {
  const words = textsOf(args);
  if (!args.every(isKnown) || !isQuery(program, words)) return undefined;
  // `python -m` looks in the working directory first, for pip and for each module that pip imports.
  if (family(program) === "python" && words[0] === "-m") return { importsFromCwd: true };
  const onlyVersion = program === "uv" && words[0] !== "pip";
  return { loads: Object.hasOwn(LOADS, program) && !onlyVersion ? LOADS[program] : undefined };
}

/** Files outside that describe the machine, and hold nothing private. */
export const PUBLIC_FILES =
  /^\/(?:etc\/(?:[a-z]+-release|debian_version|issue|timezone|shells)|usr\/lib\/os-release|proc\/(?:cpuinfo|meminfo|version|loadavg|uptime)|sys\/fs\/cgroup\/(?:cpu|memory)\.max)$/;
