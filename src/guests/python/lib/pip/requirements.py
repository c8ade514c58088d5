"""Requirements and their markers, as in PEP 508."""

import ast
import operator
import platform
import re
from dataclasses import dataclass

from . import PipError, versions

PATTERN = re.compile(
    r"""\s*(?P<name>[A-Za-z0-9][\w.-]*)\s*(?:\[(?P<extras>[^\]]*)\])?\s*
    (?:@\s*(?P<url>\S+)\s*|\(?(?P<specifier>[^;()]*)\)?\s*)(?:;(?P<marker>.*))?""",
    re.VERBOSE,
)
COMPARISON = re.compile(r"""([\w.]+|"[^"]*"|'[^']*')\s*(===|[=~!<>]=|<|>|\bnot\s+in\b|\bin\b)\s*([\w.]+|"[^"]*"|'[^']*')""")
ENVIRONMENT = {
    "implementation_name": "cpython",
    "implementation_version": platform.python_version(),
    "os_name": "posix",
    "platform_machine": "wasm32",
    "platform_python_implementation": "CPython",
    "platform_release": "",
    "platform_system": "Linux",
    "platform_version": "",
    "python_full_version": platform.python_version(),
    "python_version": ".".join(platform.python_version_tuple()[:2]),
    "sys_platform": "linux",
}
OF_STRINGS = {"==": operator.eq, "===": operator.eq, "!=": operator.ne, "in": lambda part, whole: part in whole}


def canonical(name):
    return re.sub(r"[-_.]+", "-", name).lower()


@dataclass(frozen=True)
class Requirement:
    text: str
    name: str
    extras: frozenset = frozenset()
    specifier: str = ""
    url: str | None = None
    marker: str | None = None

    def applies(self, extras=()):
        return not self.marker or any(_evaluate(self.marker, extra) for extra in ("", *extras))

    def accepts(self, version):
        return versions.satisfies(version, self.specifier)


def parse(text):
    match = PATTERN.fullmatch(text)
    try:
        versions.clauses((match["specifier"] or "") if match else "?")
    except ValueError:
        raise PipError(f"Invalid requirement: {text!r}") from None
    extras = frozenset(canonical(extra.strip()) for extra in (match["extras"] or "").split(",") if extra.strip())
    shown = text.partition(";")[0].strip()
    return Requirement(shown, canonical(match["name"]), extras, match["specifier"] or "", match["url"], match["marker"])


def _evaluate(marker, extra):
    def compare(match):
        left, right = (
            side[1:-1] if side[0] in "'\"" else (ENVIRONMENT | {"extra": extra}).get(side.replace(".", "_"), "")
            for side in (match[1], match[3])
        )
        how = match[2]
        if "extra" in (match[1], match[3]):
            left, right = canonical(left), canonical(right)
        if "in" not in how and versions.is_version(left) and versions.is_version(right.removesuffix(".*")):
            return f" {versions.satisfies(left, how + right)} "
        return f" {left not in right if how.startswith('not') else how in OF_STRINGS and OF_STRINGS[how](left, right)} "

    def combine(node):
        if isinstance(node, ast.BoolOp):
            return (all if isinstance(node.op, ast.And) else any)(map(combine, node.values))
        return ast.literal_eval(node)

    # With each comparison replaced by its result, a marker is an expression of Python.
    try:
        return combine(ast.parse(COMPARISON.sub(compare, marker).strip(), mode="eval").body)
    except (SyntaxError, ValueError):
        raise PipError(f"Invalid marker: {marker.strip()!r}") from None
