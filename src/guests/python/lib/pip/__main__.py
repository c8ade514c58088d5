import argparse
import json
import os
import sys

from . import PipError, __version__, install, installation, requirements
from .requirements import canonical


def needs(distribution):
    return [each for each in map(requirements.parse, distribution.requires or []) if each.applies()]


def warn(message):
    print(f"WARNING: {message}", file=sys.stderr)


def freeze(options, say):
    for each in installation.installed().values():
        print(f"{each.name}=={each.version}")


def list_packages(options, say):
    found = [(each.name, each.version) for each in installation.installed().values()]
    rows = [] if options.outdated else sorted([*found, ("pip", __version__)], key=lambda row: canonical(row[0]))
    if options.format == "json":
        print(json.dumps([{"name": name, "version": version} for name, version in rows]))
    elif options.format == "freeze":
        print("".join(f"{name}=={version}\n" for name, version in rows), end="")
    elif rows:
        widths = [max(map(len, column)) for column in zip(("Package", "Version"), *rows)]
        for name, version in [("Package", "Version"), ["-" * width for width in widths], *rows]:
            print(name.ljust(widths[0]), version)


def show(options, say):
    present = installation.installed()
    missing = sorted(name for name in options.packages if canonical(name) not in present)
    if missing:
        warn(f"Package(s) not found: {', '.join(missing)}")
    names = [canonical(name) for name in options.packages if name not in missing]
    for index, name in enumerate(names):
        package = present[name]
        keys = ("Name", "Version", "Summary", "Home-page", "Author", "Author-email", "License")
        fields = {key: package.metadata.get(key, "") for key in keys} | {
            "Location": package.locate_file(""),
            "Requires": ", ".join(sorted({each.name for each in needs(package)})),
            "Required-by": ", ".join(other.name for other in present.values() if name in {each.name for each in needs(other)}),
        }
        lines = [f"{key}: {value}" for key, value in fields.items()]
        lines += ["Files:", *(f"  {file}" for file in package.files)] if options.files else []
        say("\n".join(["---", *lines] if index else lines))
    return 0 if names else 1


def uninstall(options, say):
    present = installation.installed()
    for name in options.packages:
        package = present.pop(canonical(name), None)
        if package is None:
            warn(f"Skipping {name} as it is not installed.")
            continue
        label = f"{package.name}-{package.version}"
        say(f"Found existing installation: {package.name} {package.version}\nUninstalling {label}:")
        try:
            if not options.yes and input("Proceed (Y/n)? ").strip().lower() not in ("", "y"):
                continue
        except EOFError:
            raise PipError("there is nobody to ask; pass -y") from None
        installation.uninstall(package)
        say(f"  Successfully uninstalled {label}")


def check(options, say):
    present = installation.installed()
    problems = []
    for package in present.values():
        for need in needs(package):
            who, other = f"{package.name} {package.version}", present.get(need.name)
            if other is None:
                problems.append(f"{who} requires {need.name}, which is not installed.")
            elif not need.accepts(other.version):
                problems.append(f"{who} has requirement {need.text}, but you have {other.name} {other.version}.")
    say("\n".join(problems) or "No broken requirements found.")
    return 1 if problems else 0


def make_parser():
    common = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    common.add_argument("-q", "--quiet", action="count")
    # These change nothing here.
    common.add_argument("-v", "--verbose", action="count")
    for name in "break-system-packages disable-pip-version-check no-cache-dir no-color no-compile no-input no-warn-script-location".split():
        common.add_argument(f"--{name}", action="store_true")
    for name in "default-timeout progress-bar retries root-user-action timeout upgrade-strategy".split():
        common.add_argument(f"--{name}")

    parser = argparse.ArgumentParser(prog="pip", parents=[common])
    parser.add_argument("-V", "--version", action="store_true")
    commands = parser.add_subparsers()

    def command(name, run, *switches, packages=None):
        subparser = commands.add_parser(name, parents=[common])
        subparser.set_defaults(run=run)
        for names in switches:
            subparser.add_argument(*names.split(), action="store_true")
        if packages:
            subparser.add_argument("packages", nargs=packages, action="extend")
        return subparser

    switches = ("-U --upgrade", "-I --force-reinstall --ignore-installed", "--no-deps", "--user", "--dry-run")
    install.add_source_options(command("install", install.run, *switches, packages="*")).add_argument("-t", "--target")
    command("uninstall", uninstall, "-y --yes", packages="+")
    command("list", list_packages, "-o --outdated").add_argument("--format", choices=("columns", "freeze", "json"))
    command("freeze", freeze)
    command("show", show, "-f --files", packages="+")
    command("check", check)
    return parser


def main():
    parser = make_parser()
    options, rest = parser.parse_known_args()
    # Packages may also follow an option that follows other packages.
    if rest and (not hasattr(options, "packages") or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if rest:
        options.packages += rest
    if options.version:
        return print("pip {} from {} (python {}.{})".format(__version__, os.path.dirname(__file__), *sys.version_info))
    if not hasattr(options, "run"):
        return parser.print_help()
    try:
        return options.run(options, (lambda line: None) if getattr(options, "quiet", 0) else print)
    except (PipError, OSError) as error:
        sys.stdout.flush()
        return "\n".join(f"ERROR: {line}" for line in str(error).splitlines())


sys.exit(main())
