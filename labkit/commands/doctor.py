"""Check Python, the packages, the server and the model, and name the next command for each fault."""

import platform
from collections.abc import Iterator
from importlib import metadata
from typing import NamedTuple

from packaging.requirements import Requirement

from labkit.errors import LabkitError
from labkit.model import server, settings
from labkit.model.player import the_player

_REINSTALL = "In the project's folder, run: uv sync (with pip or conda: pip install .)"


class Finding(NamedTuple):
    subject: str
    is_fine: bool
    detail: str


def findings() -> Iterator[Finding]:
    yield Finding("Python", True, platform.python_version())  # labkit installs on no Python that is too old.
    faults = list(_package_faults())
    yield Finding("Packages", not faults, f"{'; '.join(faults)}. {_REINSTALL}" if faults else "as tested")
    model = settings.model()
    builds = [one.build["digest"] for one in the_player().shipped if one.request["model"] == model]
    yield Finding("Recordings", True, f"{len(builds):,} replies of {model}; mode {settings.mode()}")
    subject = "Server"
    try:
        yield Finding(
            subject, True, f"Ollama {server.supported_version()} at {server.address().netloc.decode()}"
        )
        subject = "Model"
        digest = server.installed_build(model)["digest"]
        match server.template_state(model):
            case "outdated":
                fix = f"Run: {server.setup_command(model)}"
                raise LabkitError(f"{model} has an outdated prompt template. {fix}")
            case "overruled":
                raise LabkitError(server.OVERRULED)
    except LabkitError as error:
        yield Finding(subject, False, str(error))
        return
    same = (
        "the build that made the recordings"
        if digest in builds
        else "live replies may differ from recorded ones"
    )
    yield Finding(subject, True, f"{model}, build {digest[:12]}: {same}")


def _package_faults() -> Iterator[str]:
    for requirement in map(Requirement, metadata.requires("labkit") or []):
        if requirement.marker and not requirement.marker.evaluate({"extra": ""}):
            continue
        try:
            installed = metadata.version(requirement.name)
        except metadata.PackageNotFoundError:
            yield f"{requirement.name} is missing"
            continue
        if not requirement.specifier.contains(installed, prereleases=True):
            yield f"{requirement.name} is {installed}, where the course needs {requirement.specifier}"
