"""The lab kit of the course. Names load on first use, so that the command line starts at once."""

from importlib import import_module
from typing import Any

from labkit import environment

environment.disarm()

_EXPORTS = {
    "labkit.errors": ["LabkitError"],
    "labkit.trace": ["Trace"],
    "labkit.grounding": ["audit"],
    "labkit.model.settings": ["configure"],
    "labkit.model.relay": ["url"],
    "labkit.model.chat": ["chat_model"],
    "labkit.model.capture": ["capture"],
    "labkit.tools": ["all_tools", "relabel"],
    "labkit.systems.parser": ["parse_reply"],
    "labkit.systems.chain": ["chain"],
    "labkit.systems.react": ["react"],
    "labkit.systems.classic": ["classic"],
    "labkit.systems.native": ["native", "narrow"],
    "labkit.systems.bounded.graph": ["bounded"],
    "labkit.tools.narrow": ["narrow_tools"],
    "labkit.experiments.choice": ["first_action", "probe"],
    "labkit.experiments.sweep": ["sweep"],
    "labkit.experiments.statistics": ["rates", "paired", "pass_k", "scorecard"],
    "labkit.experiments.tasks": ["load_tasks"],
    "labkit.experiments.bench": ["bench"],
    "labkit.experiments.failures": ["failure_counts"],
    "labkit.views.cards": ["show", "show_prompt", "compare", "save_html"],
    "labkit.views.stepper": ["step_through"],
    "labkit.views.charts": [
        "timeline",
        "plot_rates",
        "plot_confusion",
        "plot_cost",
        "plot_failures",
        "plot_ranking",
    ],
    "labkit.views.explorer": ["explore"],
    "labkit.commands.teach": ["reveal"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = ["MODEL", *_HOMES]  # noqa: F822


def __getattr__(name: str) -> Any:
    if name == "MODEL":
        return import_module("labkit.model.settings").model()
    if name not in _HOMES:
        raise AttributeError(f"module 'labkit' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
