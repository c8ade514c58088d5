"""`pip install`."""

import argparse
import os
import re
import shlex
from pathlib import Path

from . import PipError, __version__, installation, requirements
from .resolver import Resolver
from .sources import DEFAULT_INDEX, Finder, Wheel


def add_source_options(parser):
    """Those that a requirements file may hold too."""
    for names in ("-r --requirement", "-c --constraint", "-f --find-links", "--extra-index-url", "-e --editable"):
        parser.add_argument(*names.split(), action="append", default=[])
    parser.add_argument("-i", "--index-url")
    for name in ("--no-index", "--pre", "--prefer-binary"):
        parser.add_argument(name, action="store_true")
    for name in ("--trusted-host", "--only-binary"):
        parser.add_argument(name)
    return parser


def _requirement(text):
    path, extras = re.fullmatch(r"(.*?)(\[[^\]]*\])?", text, re.DOTALL).groups("")
    if path.endswith(".whl") and not re.match(r"[\w.\[\],-]+\s*@", path):
        wheel = Wheel(path)
        if not wheel.is_valid:
            raise PipError(f"{wheel.filename} is not a valid wheel filename.")
        return requirements.Requirement(text, wheel.name, requirements.parse(wheel.name + extras).extras, url=path)
    if re.match(r"[./]|git\+|https?:|[^@;]*\.(tar\.gz|zip)$", path):
        raise PipError(f"{text} is not a wheel, and nothing can be built in this sandbox; put its code on PYTHONPATH")
    return requirements.parse(text)


def _read(path, options):
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise PipError(f"Could not open requirements file: {error}") from None
    for line in text.replace("\\\n", " ").splitlines():
        line = re.sub(r"(^|\s)#.*|\s--hash[= ]\S+", "", line).strip()
        if line.startswith("-"):
            given = add_source_options(argparse.ArgumentParser(prog=path)).parse_args(shlex.split(line))
            for name in ("find_links", "extra_index_url", "editable"):
                getattr(options, name).extend(getattr(given, name))
            for name in ("index_url", "no_index", "pre"):
                setattr(options, name, getattr(given, name) or getattr(options, name))
            options.constraint += [os.path.join(os.path.dirname(path), other) for other in given.constraint]
            for other in given.requirement:
                yield from _read(os.path.join(os.path.dirname(path), other), options)
        elif line:
            yield _requirement(line)


def _finder(options):
    variable = os.environ.get
    indexes = [options.index_url or variable("PIP_INDEX_URL") or DEFAULT_INDEX]
    indexes += options.extra_index_url + variable("PIP_EXTRA_INDEX_URL", "").split()
    is_offline = options.no_index or variable("PIP_NO_INDEX", "").lower() in ("1", "true", "yes")
    return Finder(options.find_links + variable("PIP_FIND_LINKS", "").split(), [] if is_offline else indexes)


def run(options, say):
    wanted = [*map(_requirement, options.packages), *(each for path in options.requirement for each in _read(path, options))]
    constraints = [each for path in options.constraint for each in _read(path, options)]
    if options.editable:
        raise PipError("an editable install needs a build, and nothing can be built in this sandbox; set PYTHONPATH")
    if not options.packages and not options.requirement:
        raise PipError('You must give at least one requirement to install (see "pip help install")')
    if any(each.name == "pip" for each in wanted):
        say(f"Requirement already satisfied: pip in {Path(__file__).parents[1]} ({__version__})")
    wanted = [each for each in wanted if each.applies() and each.name != "pip"]

    places = installation.locations(options.target, options.user)
    present = installation.installed([str(places[0])] if options.target else None)
    resolver = Resolver(_finder(options), {} if options.force_reinstall else present, options)
    plans = {}
    for name, choice in resolver.resolve(wanted, [each for each in constraints if each.applies()]).items():
        if isinstance(choice, Wheel):
            say(f"Collecting {name}" if "://" in choice.location else f"Processing {choice.location}")
            plans[choice] = installation.plan(choice, places)
        else:
            say(f"Requirement already satisfied: {name} in {choice.locate_file('')} ({choice.version})")
    if not plans:
        return
    summary = " ".join(sorted(f"{wheel.metadata['Name']}-{wheel.version}" for wheel in plans))
    if options.dry_run:
        return say(f"Would install {summary}")
    say("Installing collected packages: " + ", ".join(wheel.metadata["Name"] for wheel in reversed(plans)))
    for wheel, files in plans.items():
        if wheel.name in present and Path(present[wheel.name].locate_file("")) == places[0]:
            installation.uninstall(present[wheel.name])
        installation.install(wheel, files, places[0])
    say(f"Successfully installed {summary}")
