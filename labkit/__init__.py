"""The lab kit of the course. Names load on first use, so that the command line starts at once."""

# No name here may be that of a submodule, since importing the submodule would hide it.
from labkit import environment
lazy from labkit.commands.teach import reveal
lazy from labkit.errors import LabkitError
lazy from labkit.experiments.bench import bench
lazy from labkit.experiments.choice import first_action, probe
lazy from labkit.experiments.failures import failure_counts
lazy from labkit.experiments.reader import read
lazy from labkit.experiments.results import load_results, save_results
lazy from labkit.experiments.statistics import paired, pass_k, rates, scorecard
lazy from labkit.experiments.sweep import sweep
lazy from labkit.experiments.task_files import load_tasks
lazy from labkit.experiments.tasks import is_correct
lazy from labkit.grounding import audit
lazy from labkit.model import settings as _settings
lazy from labkit.model.capture import capture
lazy from labkit.model.chat import chat_model
lazy from labkit.model.relay import url
lazy from labkit.model.settings import configure
lazy from labkit.systems.bounded.graph import bounded
lazy from labkit.systems.chain import chain
lazy from labkit.systems.classic import classic
lazy from labkit.systems.native import narrow, native
lazy from labkit.systems.parser import parse_reply
lazy from labkit.systems.react import react
lazy from labkit.tools import all_tools, relabel
lazy from labkit.tools.narrow import narrow_tools
lazy from labkit.tools.own import load_tools
lazy from labkit.trace import Answer, Refusal, Trace
lazy from labkit.views.cards import compare, show, show_prompt
lazy from labkit.views.charts import (
    plot_confusion,
    plot_cost,
    plot_failures,
    plot_ranking,
    plot_rates,
    timeline,
)
lazy from labkit.views.explorer import explore
lazy from labkit.views.pages import save_html
lazy from labkit.views.stepper import step_through

environment.disarm()


def __getattr__(name: str) -> str:
    """`MODEL` follows the settings, so it is read afresh each time."""
    if name != "MODEL":
        raise AttributeError(f"module 'labkit' has no attribute {name!r}")
    return _settings.model()
