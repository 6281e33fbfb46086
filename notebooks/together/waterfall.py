"""A team's trace as a waterfall, with a row for each agent."""

from matplotlib.figure import Figure

from labkit.trace import Trace
from labkit.views.charts import new_figure, titled
from labkit.views.theme import BLUE, ORANGE


def waterfall(trace: Trace) -> Figure:
    steps = [span for span in trace.spans if span.kind in ("model", "tool")]
    agents = list(dict.fromkeys(span.agent for span in steps))
    figure, (axes,) = new_figure(1.7 + 0.42 * len(agents))
    for row, agent in enumerate(agents):
        own = [span for span in steps if span.agent == agent]
        calls = [(span.start, span.seconds) for span in own if span.kind == "model"]
        tools = [span.start for span in own if span.kind == "tool"]
        first = row == 0
        axes.broken_barh(calls, (row - 0.3, 0.6), color=BLUE, edgecolor="white", label="model call" * first)
        axes.scatter(tools, [row] * len(tools), color=ORANGE, marker="D", zorder=3, label="tool call" * first)
        tokens, seconds = (
            sum(one.prompt_tokens + one.reply_tokens for one in own),
            sum(one.seconds for one in own),
        )
        end = max(span.start + span.seconds for span in own)
        axes.annotate(
            f"{tokens:,} tokens, {seconds:.1f} s", (end, row), (9, 0), textcoords="offset points", va="center"
        )
    axes.set_yticks(range(len(agents)), agents, parse_math=False)
    axes.set(xlabel="seconds since the question", xlim=(0, max(trace.seconds, 0.1) * 1.28), ylabel="agent")
    axes.invert_yaxis()
    axes.legend(frameon=False, loc="upper right")
    return titled(figure, trace.question, trace.source)
