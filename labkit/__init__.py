"""The lab kit of the course. Names load on first use, so that the command line starts at once."""

# No name here may be that of a submodule, since importing the submodule would hide it.
from labkit.model import environment
lazy from labkit.bank.defaults import bounded, chain, classic, load_tools, narrow, native, react
lazy from labkit.bank.narrow import narrow_tools
lazy from labkit.bank.suite import bench, load_tasks
lazy from labkit.bank.text_tools import all_tools
lazy from labkit.bank.typed_tools import typed_tools
lazy from labkit.commands.teach import reveal
lazy from labkit.errors import CannotAnswer, LabkitError
lazy from labkit.experiments.choice import first_action, probe
lazy from labkit.experiments.failures import failure_counts
lazy from labkit.experiments.grounding import audit
lazy from labkit.experiments.reader import read
lazy from labkit.experiments.results import load_results, save_results
lazy from labkit.experiments.statistics import paired, pass_k, rates, scorecard
lazy from labkit.experiments.sweep import sweep
lazy from labkit.experiments.tasks import is_correct
lazy from labkit.model import settings as _settings
lazy from labkit.model.capture import capture
lazy from labkit.model.chat import chat_model
lazy from labkit.model.relay import url
lazy from labkit.model.settings import configure
lazy from labkit.systems.bounded.run import Design
lazy from labkit.systems.parser import parse_reply
lazy from labkit.tools.own import Domain
lazy from labkit.tools.policies import policy_tool
lazy from labkit.tools.standard import relabel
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
