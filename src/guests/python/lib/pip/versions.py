"""Versions and their specifiers, as in PEP 440."""

import re
from math import inf

PATTERN = re.compile(
    r"""v?(?:(?P<epoch>\d+)!)?(?P<release>\d+(?:\.\d+)*)
    (?:[-_.]?(?P<stage>alpha|a|beta|b|preview|pre|rc|c)[-_.]?(?P<pre>\d*))?
    (?:(?:[-_.]?(?:post|rev|r)[-_.]?|-(?=\d))(?P<post>\d*))?
    (?:[-_.]?dev[-_.]?(?P<dev>\d*))?
    (?:\+(?P<local>[a-z0-9._-]+))?""",
    re.VERBOSE | re.IGNORECASE,
)
CLAUSE = re.compile(r"\s*(===|==|~=|!=|<=|>=|<|>)\s*([^\s,]+)\s*")


def _parse(version):
    match = PATTERN.fullmatch(version.strip())
    if not match:
        raise ValueError(f"Invalid version: {version!r}")
    return match


def is_version(version):
    return bool(PATTERN.fullmatch(version))


def is_prerelease(version):
    parts = _parse(version)
    return parts["stage"] is not None or parts["dev"] is not None


def _release(version):
    return [int(number) for number in _parse(version)["release"].split(".")]


def order(version):
    """A key to sort by. A local label does not count."""
    parts = _parse(version)
    release = _release(version)
    while release and release[-1] == 0:
        release.pop()
    if parts["stage"]:
        pre = ({"a": 0, "b": 1}.get(parts["stage"][0].lower(), 2), int(parts["pre"] or 0))
    else:
        pre = (-inf if parts["post"] is None and parts["dev"] is not None else inf, 0)
    post = -inf if parts["post"] is None else int(parts["post"] or 0)
    return int(parts["epoch"] or 0), release, pre, post, inf if parts["dev"] is None else int(parts["dev"] or 0)


def clauses(specifier):
    matches = [CLAUSE.fullmatch(clause) for clause in specifier.split(",") if clause.strip()]
    if not all(match and is_version(match[2].removesuffix(".*")) for match in matches):
        raise ValueError(f"Invalid specifier: {specifier!r}")
    return [match.groups() for match in matches]


def satisfies(version, specifier):
    return all(_holds(version, *clause) for clause in clauses(specifier))


def _starts_with(version, prefix):
    return (_release(version) + [0] * len(prefix))[: len(prefix)] == prefix


def _holds(version, operator, bound):
    if operator == "===":
        return version == bound
    if bound.endswith(".*") and operator in ("==", "!="):
        return _starts_with(version, _release(bound[:-2])) == (operator == "==")
    bound = bound.removesuffix(".*")
    ours, theirs = order(version), order(bound)
    is_same_release = ours[:2] == theirs[:2]
    return {
        "==": ours == theirs,
        "!=": ours != theirs,
        "<=": ours <= theirs,
        ">=": ours >= theirs,
        "<": ours < theirs and not (is_same_release and is_prerelease(version) and not is_prerelease(bound)),
        ">": ours > theirs and not (is_same_release and _parse(version)["post"] and not _parse(bound)["post"]),
        "~=": ours >= theirs and _starts_with(version, _release(bound)[:-1]),
    }[operator]
