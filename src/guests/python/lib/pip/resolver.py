"""Chooses a version of each package that is needed. It goes back to an older one where the newest conflict."""

from . import PipError, requirements, versions
from .sources import Wheel, suits_python


class Resolver:
    def __init__(self, finder, installed, options):
        self._finder, self._installed, self._options = finder, installed, options
        self._failure = None

    def resolve(self, wanted, constraints):
        """Gives, by name, a `Wheel` to install or the distribution that is installed already."""
        self._wanted, self._constraints = wanted, constraints
        chosen = self._extend({}, wanted, ())
        if chosen is None:
            raise PipError(self._failure)
        return chosen

    def _extend(self, chosen, queue, met):
        while queue and queue[0].name in chosen:
            requirement, *queue = queue
            choice = chosen[requirement.name]
            if not requirement.accepts(choice.version):
                self._failure = f"Cannot install {requirement.text}: it conflicts with {requirement.name} {choice.version}"
                return None
            if (requirement.name, requirement.extras) not in met:
                met = (*met, (requirement.name, requirement.extras))
                queue += self._dependencies(choice, requirement.extras)
        if not queue:
            return chosen
        requirement = queue[0]
        self._failure = None
        for choice in self._choices(requirement, [*queue, *self._constraints]):
            if (result := self._extend(chosen | {requirement.name: choice}, queue, met)) is not None:
                return result
        self._failure = self._failure or self._explain(requirement)
        return None

    def _dependencies(self, choice, extras):
        listed = [] if self._options.no_deps else map(requirements.parse, choice.requires or [])
        return [requirement for requirement in listed if requirement.applies(extras)]

    def _choices(self, requirement, known):
        if requirement.url:
            wheel = Wheel(requirement.url)
            if not wheel.is_valid:
                raise PipError(f"{requirement.url} is not a wheel, and nothing can be built in this sandbox")
            if not wheel.is_supported:
                raise PipError(f"{wheel.filename} is not a supported wheel on this platform.")
            yield wheel
            return

        def fits(choice):
            return all(other.accepts(choice.version) for other in known if other.name == requirement.name)

        present = self._installed.get(requirement.name)
        present = present if present and fits(present) else None
        is_named = any(other.name == requirement.name for other in self._wanted)
        if present and not (self._options.upgrade and is_named):
            yield present
            present = None
        for wheels in self._finder.candidates(requirement.name):
            wheels = list(filter(fits, wheels))
            finals = [wheel for wheel in wheels if self._options.pre or not versions.is_prerelease(wheel.version)]
            for wheel in finals or wheels:
                if present and versions.order(present.version) >= versions.order(wheel.version):
                    yield present
                    present = None
                elif suits_python(wheel.metadata["Requires-Python"]):
                    yield wheel
        if present:
            yield present

    def _explain(self, requirement):
        found = ", ".join(sorted(self._finder.seen.get(requirement.name, ()), key=versions.order)) or "none"
        return "\n".join([
            *self._finder.problems.values(),
            f"Could not find a version that satisfies the requirement {requirement.text} (from versions: {found})",
            f"No matching distribution found for {requirement.text}",
        ])
