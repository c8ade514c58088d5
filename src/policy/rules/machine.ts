import { type HazardRule, hasFlag } from "./hazard-rule.ts";

const INSTALLS = "installs or removes software outside the project";
const SETTINGS = "changes your settings for every project";
const SERVICES = "reads or controls the machine's services and scheduled jobs";
const MACHINE_SETTINGS = "changes the machine's settings";
const ACCOUNTS = "changes the machine's accounts";

function onlyReadsKeys(args: readonly string[]): boolean {
  return args.every((word) => /^(?:-[an]|\w[\w.-]*)$/.test(word));
}

/** `kill $!` and `kill %1` end what the script started. Any other number may be another program's. */
function signalsOthers(args: readonly string[]): boolean {
  if (/^-(?:0|l|L)$/.test(args[0] ?? "")) return false;
  const targets = args.slice(/^-[sn]$/.test(args[0] ?? "") ? 2 : args[0]?.startsWith("-") ? 1 : 0);
  return targets.some((word) => !/^(?:--|%.*|\$!)$/.test(word));
}

/** Commands that act on this machine, beyond the directory that they run in. */
export const ON_MACHINE: readonly HazardRule[] = [
  { commands: "reboot|shutdown|halt|poweroff|init|telinit|kexec|pmset", reason: "stops or restarts the machine" },
  { commands: "kill", when: signalsOthers, contained: true, reason: "signals processes that may not be its own" },
  {
    commands: "killall|killall5|pkill|skill|taskkill|xkill|kill-port|fkill",
    contained: true,
    reason: "ends processes anywhere on the machine",
  },
  { commands: "fuser", flags: "-k --kill", contained: true, reason: "ends processes anywhere on the machine" },
  {
    commands: "tmux kill-server|kill-session|send-keys, pm2 kill|delete|stop|startup",
    contained: true,
    reason: "controls other programs that you run",
  },
  { commands: "launchctl|sc|schtasks", reason: SERVICES },
  // These need a socket of the host's, a privilege or a file in /etc. The jail has none of them.
  {
    commands: "systemctl|service|loginctl|rc-service|supervisorctl|systemd-run|crontab|at",
    contained: true,
    reason: SERVICES,
  },
  {
    commands: "ip|mount|umount|ldconfig|update-alternatives|update-ca-certificates|hostnamectl|timedatectl|localectl",
    contained: true,
    reason: MACHINE_SETTINGS,
  },
  { commands: "sysctl", unless: onlyReadsKeys, reason: MACHINE_SETTINGS },
  { commands: "sysctl", when: onlyReadsKeys, contained: true, reason: MACHINE_SETTINGS },
  {
    commands: `modprobe|insmod|rmmod|swapon|swapoff|mkswap|losetup|cryptsetup|diskutil|sgdisk|sfdisk|lvremove|zpool,
      zfs|hwclock|nmcli|networksetup|nft|ip6tables|iptables|ufw,
      setenforce|update-grub|grub-install|reg|setx|netsh|csrutil,
      defaults write|delete, gsettings|dconf set|write|reset, xcode-select`,
    reason: MACHINE_SETTINGS,
  },
  { commands: "date", flags: "-s --set", reason: "sets the machine's clock" },
  { commands: "hostname", operand: /^[^-]/, reason: "renames the machine" },
  { commands: "journalctl", operand: /^--(?:vacuum|rotate)/, reason: "deletes the machine's logs" },
  {
    commands: "useradd|userdel|usermod|adduser|deluser|groupadd|groupdel|passwd|chpasswd|chsh|visudo",
    contained: true,
    reason: ACCOUNTS,
  },
  { commands: "dscl", reason: ACCOUNTS },
  { commands: "sudo|doas|su|pkexec|run0|chroot|nsenter", reason: "raises privileges" },
  {
    commands: "ssh-add|security|secret-tool|pass|op, git credential",
    reason: "reads or changes your keys and passwords",
  },
  {
    commands: "gpg",
    operand: /^--(?:delete|export-secret|import|gen|full-gen|quick-gen)/,
    contained: true,
    reason: "reads or changes your keys",
  },
  { commands: "osascript|xdotool", reason: "controls your desktop" },
  {
    commands: "git config",
    flags: "--global --system",
    contained: true,
    reason: "reaches git's settings for every repository",
  },
  {
    commands: "git maintenance start|register, git lfs install",
    unless: hasFlag("--local"),
    contained: true,
    reason: SETTINGS,
  },
  {
    commands: `npm|pnpm|yarn|pip|pip3 config set|delete|unset|edit, npm set, poetry|conda config, rustup default,
      nvm alias, pyenv|rbenv|asdf global, conda init, corepack enable|disable, kubectl config, docker context use`,
    unless: hasFlag("--local"),
    contained: true,
    reason: SETTINGS,
  },
  { commands: "go env", flags: "-w -u", contained: true, reason: SETTINGS },
  {
    commands: "npm|pnpm|yarn|bun|deno|dotnet|composer|bundle|mise",
    flags: "-g --global",
    operand: /^--location=global$/,
    contained: true,
    reason: INSTALLS,
  },
  { commands: "pip|pip3|uv", flags: "--user --system --break-system-packages", contained: true, reason: INSTALLS },
  {
    commands: `apt|apt-get|dpkg|yum|dnf|rpm|zypper|pacman|apk|brew|snap|flatpak|port|choco|winget|scoop|nix-env|softwareupdate,
      pipx|cargo|go|gem|rustup|nvm|fnm|volta|pyenv|rbenv|asdf|sdk|mise install|uninstall, rustup update|self,
      rustup toolchain install|uninstall|remove, uv tool|python install|uninstall, npm|pnpm|yarn|bun link, yarn|composer global,
      conda|mamba|micromamba install|remove|uninstall|update|create|clean, conda|mamba env remove, make|ninja install|uninstall`,
    contained: true,
    reason: INSTALLS,
  },
  {
    commands: "npm|yarn|pip|pip3|uv cache clean|purge|prune, pnpm store prune",
    contained: true,
    reason: "empties a cache that all your projects share",
  },
  {
    commands: "go clean",
    operand: /^-(?:mod)?cache$/,
    contained: true,
    reason: "empties a cache that all your projects share",
  },
  {
    commands: `docker|podman|nerdctl rm|rmi|kill|stop|restart|swarm|service|stack,
      docker|podman|nerdctl system|image|container|volume|network|builder|buildx|machine prune|rm|remove|kill|stop|reset,
      minikube|kind|colima|multipass delete|stop, k3d cluster delete, vagrant destroy, virsh destroy|undefine`,
    reason: "stops or deletes containers, images or volumes on the machine",
  },
  {
    commands: "docker|podman compose down, docker-compose down",
    flags: "-v --volumes --rmi",
    reason: "deletes volumes or images",
  },
  {
    commands: "docker|podman run|create",
    operand: /^(?:--privileged|--pid=host|\/:.*|.*docker\.sock.*)$/,
    reason: "gives a container control of the machine",
  },
];
