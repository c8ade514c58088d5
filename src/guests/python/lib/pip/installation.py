"""Puts a wheel's files in place, and takes them away again."""

import configparser
import csv
import os
import shutil
import site
import sys
from importlib import metadata
from importlib.util import cache_from_source
from pathlib import Path

from . import PipError
from .requirements import canonical

SCRIPT = """\
#!{python}
import sys
from {module} import {name}

sys.exit({function}())
"""


def installed(paths=None):
    """The distributions by name. The first on the path wins."""
    found = reversed(list(metadata.distributions(path=sys.path if paths is None else paths)))
    return dict(sorted({canonical(each.name): each for each in found if each.name}.items()))


def locations(target=None, user=False):
    """Where modules, scripts and data go."""
    if target:
        root = Path(os.path.abspath(target))
        return root, root / "bin", root
    if user:
        return Path(site.getusersitepackages()), Path(site.getuserbase(), "bin"), Path(site.getuserbase())
    root = Path("/usr/local" if sys.prefix == sys.base_prefix else sys.prefix)
    return root / "lib/python{}.{}/site-packages".format(*sys.version_info), root / "bin", root


def plan(wheel, places):
    """Gives each file's path, contents and whether it is a program. Nothing is written if the wheel is unsound."""
    modules, scripts, data = places
    schemes = {"purelib": modules, "platlib": modules, "scripts": scripts, "data": data, "headers": data / "include"}

    def within(root, name):
        path = Path(os.path.normpath(root / name))
        if not path.is_relative_to(root):
            raise PipError(f"{wheel.filename} tries to install {name!r} outside its directory")
        return path

    files = {}
    for entry in wheel.archive.infolist():
        if entry.is_dir():
            continue
        contents, root, name = wheel.archive.read(entry), modules, entry.filename
        if name.partition("/")[0].endswith(".data") and name.count("/") >= 2:
            _, scheme, name = name.split("/", 2)
            root = schemes.get(scheme, data)
        if root is scripts and contents.startswith(b"#!python"):
            contents = os.fsencode(f"#!{sys.executable}\n") + contents.partition(b"\n")[2]
        files[within(root, name)] = contents, root is scripts or bool(entry.external_attr >> 16 & 0o100)

    points = configparser.ConfigParser(delimiters="=", interpolation=None, strict=False)
    points.optionxform = str
    points.read_string(files.get(modules / wheel.dist_info / "entry_points.txt", [b""])[0].decode())
    for name, target in points.items("console_scripts") if points.has_section("console_scripts") else ():
        module, _, function = target.partition("[")[0].replace(" ", "").partition(":")
        text = SCRIPT.format(python=sys.executable, module=module, name=function.partition(".")[0], function=function)
        files[within(scripts, name)] = text.encode(), True
    files[modules / wheel.dist_info / "INSTALLER"] = b"pip\n", False
    return files


def install(wheel, files, modules):
    record = modules / wheel.dist_info / "RECORD"
    for path, (contents, is_program) in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)
        if is_program:
            path.chmod(0o755)
    with record.open("w", newline="") as file:
        csv.writer(file).writerows([os.path.relpath(path, modules), "", ""] for path in sorted({*files, record}))


def uninstall(distribution):
    root = Path(distribution.locate_file(""))
    paths = [Path(os.path.normpath(root / file)) for file in distribution.files or ()]
    for path in paths:
        path.unlink(missing_ok=True)
        if path.suffix == ".py":
            Path(cache_from_source(path)).unlink(missing_ok=True)
    parents = {parent for path in paths for parent in path.parents if parent != root and parent.is_relative_to(root)}
    for directory in sorted(parents, reverse=True):
        shutil.rmtree(directory / "__pycache__", ignore_errors=True)
        if directory.is_dir() and not any(directory.iterdir()):
            directory.rmdir()
