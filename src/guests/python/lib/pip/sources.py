"""Finds wheels: in directories, among Pyodide's own packages, and on indexes (PEP 503)."""

import functools
import hashlib
import io
import json
import os
import platform
import re
import sys
import zipfile
from email import message_from_bytes
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from . import PipError, requirements, versions

# Where the session mounts the directory that `python.packages` names.
APP_PACKAGES = "/usr/share/python-wheels"
DEFAULT_INDEX = "https://pypi.org/simple"
PYODIDE_INDEX = "https://cdn.jsdelivr.net/pyodide/v{}/full/"
WHEEL_NAME = re.compile(r"([^-]+)-([^-]+)(?:-\d[^-]*)?-([^-]+)-([^-]+)-([^-]+)\.whl")
HERE = Path(__file__).parent


@functools.cache
def _pyodide_lock():
    return json.loads((HERE / "pyodide-lock.json").read_bytes())


def _fetch(location):
    if not re.match(r"(https?|file)://", location):
        return Path(location).read_bytes(), location
    from urllib.request import urlopen

    with urlopen(location) as response:
        return response.read(), response.url


class Wheel:
    def __init__(self, location, sha256=None):
        self.location, self.sha256 = location, sha256
        self.filename = unquote(urlsplit(location).path if "://" in location else location).rpartition("/")[2]
        match = WHEEL_NAME.fullmatch(self.filename)
        self.is_valid = bool(match) and versions.is_version(match[2])
        name, self.version, *self._tags = match.groups() if match else ("", "")
        self.name = requirements.canonical(name)

    @property
    def is_supported(self):
        pythons, abis, platforms = (set(tags.split(".")) for tags in self._tags)
        minor = sys.version_info.minor
        if "any" in platforms:
            return "none" in abis and bool(pythons & {"py3", f"cp3{minor}", *(f"py3{n}" for n in range(minor + 1))})
        info = _pyodide_lock()["info"]
        ours = {f"{name}_{info['abi_version']}_wasm32" for name in ("pyodide", "pyemscripten")}
        return bool(platforms & {*ours, f"{info['platform']}_wasm32"} and abis & {"none", "abi3", f"cp3{minor}"})

    @functools.cached_property
    def archive(self):
        try:
            data = _fetch(self.location)[0]
            if self.sha256 and hashlib.sha256(data).hexdigest() != self.sha256:
                raise PipError(f"{self.filename} does not match the hash that its index gives")
            return zipfile.ZipFile(io.BytesIO(data))
        except zipfile.BadZipFile:
            raise PipError(f"Wheel '{self.name}' located at {self.location} is invalid.") from None
        except OSError as error:
            raise PipError(f"Could not fetch {self.location}: {getattr(error, 'reason', error)}") from None

    @functools.cached_property
    def dist_info(self):
        for name in self.archive.namelist():
            if re.fullmatch(r"[^/]+\.dist-info/METADATA", name):
                return name.partition("/")[0]
        raise PipError(f"{self.filename} has no .dist-info/METADATA")

    @functools.cached_property
    def metadata(self):
        return message_from_bytes(self.archive.read(f"{self.dist_info}/METADATA"))

    @property
    def requires(self):
        return self.metadata.get_all("Requires-Dist", [])


def suits_python(specifier):
    try:
        return versions.satisfies(platform.python_version(), specifier or "")
    except ValueError:
        return True


class _Links(HTMLParser):
    def __init__(self, page, base):
        super().__init__()
        self.base, self.wheels = base, []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        link = dict(attributes)
        if tag == "a" and link.get("href") and "data-yanked" not in link and suits_python(link.get("data-requires-python")):
            url, fragment = urldefrag(urljoin(self.base, link["href"]))
            self.wheels.append(Wheel(url, fragment.removeprefix("sha256=") if fragment.startswith("sha256=") else None))


class Finder:
    def __init__(self, links, indexes):
        self._links, self._indexes = [APP_PACKAGES, *links], indexes
        # Why a place could not be asked, and which wheels were not for this platform.
        self.problems = {}
        self.seen = {}

    def candidates(self, name):
        """Each place's wheels, newest first. The network is asked only if the directories do not serve."""
        places = [lambda: [wheel for link in self._links for wheel in self._listed(link)]]
        if DEFAULT_INDEX in self._indexes:
            places.append(lambda: self._of_pyodide(name))
        places.append(lambda: [wheel for index in self._indexes for wheel in self._page(f"{index.rstrip('/')}/{name}/")])
        for place in places:
            wheels = [wheel for wheel in place() if wheel.is_valid and wheel.name == name]
            usable = [wheel for wheel in wheels if wheel.is_supported]
            if wheels and not usable:
                self.problems[name] = f"{name} has no wheel that is pure Python or built for Pyodide"
            self.seen.setdefault(name, set()).update(wheel.version for wheel in usable)
            yield sorted(usable, key=lambda wheel: versions.order(wheel.version), reverse=True)

    def _listed(self, link):
        if "://" in link:
            return self._page(link)
        return [Wheel(os.path.join(link, name)) for name in os.listdir(link)] if os.path.isdir(link) else []

    def _of_pyodide(self, name):
        entry = _pyodide_lock()["packages"].get(name)
        if not entry:
            return []
        base = PYODIDE_INDEX.format((HERE / "pyodide-version.txt").read_text())
        wheel = Wheel(base + entry["file_name"], entry["sha256"])
        try:
            return [wheel] if wheel.is_valid and wheel.archive else []
        except PipError as error:
            self.problems[base] = str(error)
            return []

    @functools.cache
    def _page(self, url):
        try:
            page, base = _fetch(url)
        except OSError as error:
            if getattr(error, "code", None) != 404:
                self.problems[url] = f"Could not fetch {url}: {getattr(error, 'reason', error)}"
            return []
        return _Links(page.decode(errors="replace"), base).wheels
