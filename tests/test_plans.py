"""`bounded` on typed tools, against a scripted model that writes each plan and each mistake on purpose."""

import json
import math
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal, NewType

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from mcp.server.mcpserver import MCPServer
from together.server import Serving

import labkit
from labkit.systems.breaker import Limits

Boat = NewType("Boat", str)
Port = NewType("Port", str)
BOATS = {"K-1": ("Ardel", 1500, date(2030, 5, 6)), "K-02": ("Brune", 900, date(2030, 5, 20))}


@dataclass
class Harbour:
    berths: int
    master: str


def home_port(boat: Boat) -> Port:
    """Where a boat is kept."""
    return BOATS[boat][0]


def weight(boat: Boat) -> Annotated[float, "kg"]:
    """What a boat weighs."""
    return BOATS[boat][1]


def launched(boat: Boat) -> date:
    """When a boat was launched."""
    return BOATS[boat][2]


def harbour(port: Port) -> Harbour:
    """Facts on a port."""
    return {"Ardel": Harbour(40, "the guild"), "Brune": Harbour(15, "the town")}[port]


def crane_fee(
    load: Annotated[float, "t"], speed: Literal["slow", "fast"] = "slow"
) -> Annotated[float, "USD"]:
    """The price of a lift."""
    return load * (10 if speed == "slow" else 30)


def refit_time(boat: str) -> int:
    """Days that a refit takes."""
    return 21


def fleet() -> list[Boat]:
    """Every boat."""
    return list(BOATS)


TOOLS = [home_port, weight, launched, harbour, crane_fee, refit_time, fleet]


def doubting(share):
    top = [{"token": "Un", "logprob": math.log(share)}]
    return {"content": "Un", "logprobs": [{**top[0], "top_logprobs": top}]}


@pytest.fixture
def ask(ollama):
    def run(question, *replies, tools=TOOLS, review=False, **design):
        ollama.script = list(replies)
        return labkit.bounded(question, tools, design=labkit.Design(review=review, **design))

    return run


@pytest.mark.parametrize(
    ("question", "plan", "result"),
    [
        ("Where is K-1 kept?", 'name: home_port("K-1")', "Ardel"),
        ("Where is K-02 kept?", "name: home_port(K-02)", "Brune"),
        ("How many berths has Ardel?", "number: berths(Ardel)", 40),
        ("Who runs K-1's port?", 'name: home_port("K-1").master', "the guild"),
        ("Which is lighter, K-1 or K-02?", 'name: min(["K-1", "K-02"], key=weight)', "K-02"),
        ("Which boat is heaviest?", "name: max(weight(x) for x in fleet())", "K-1"),
        ("Is K-1 over 2 tonnes?", 'yes/no: weight("K-1") > 2', "no"),
        ("Was K-1 launched before 7 May 2030?", 'yes/no: launched("K-1") < "2030-05-07"', "yes"),
        ("When is K-1 2 weeks old?", 'date: launched("K-1") + 2 * 7', "2030-05-20"),
        ("When is K-1 30 days old?", 'date: launched("K-1") + timedelta(days=30)', "2030-06-05"),
        ("What does boat K-1 weigh?", 'number: weight(name="boat K-1")', 1500),
        ("How many weeks between K-1 and K-02?", 'number: launched("K-1") - launched("K-02")', 2),
        ("How much lighter is K-02 than K-1?", 'number: weight("K-02") - weight("K-1")', 600),
        ("What does it cost to lift K-1 fast?", 'number: crane_fee(weight("K-1"), "Fast")', 45),
        ("What does it cost to lift 500 kg?", "number: crane_fee(500)", 5),
        ("What does it cost to lift 500 kg?", "number: crane_fee(500 / 1000)", 5),
        ("What does K-1 weigh in tonnes?", 'number: weight("K-1") * 1000', 1.5),
        ("How many weeks is K-1's refit?", 'number: refit_time("K-1") * 7', 3),
        ("The fleet's weight, less K-1?", 'number: sum(weight(x) for x in fleet() if x != "k-1")', 900),
        ("The fleet's mean weight?", "number: mean(weight(fleet()))", 1200),
    ],
)
def test_code_works_out_a_plan_with_its_types_and_units(ask, question, plan, result):
    trace = ask(question, plan)
    assert (trace.outcome, len(trace.model_calls)) == ("answered", 1), trace.answer
    assert (trace.result or trace.value) == result


def test_the_answer_gives_the_result_first_and_then_each_step(ask):
    trace = ask("Has K-1's port over 30 berths?", 'yes/no: berths(home_port("K-1")) > 30')
    steps = "Home port (K-1): Ardel; berths (Ardel): 40; 40 is more than 30."
    assert trace.answer == f"The answer is yes. {steps}"


@pytest.mark.parametrize(
    ("question", "bad", "cause"),
    [
        ("What does K-1 weigh?", "It weighs a lot.", "not one Python expression"),
        ("What does K-1 weigh?", 'number: weight("K-02")', "does not say K-02"),
        ("What does K-1 weigh?", 'number: weight("K-1") * 0.85', "does not say 0.85"),
        ("What do 4 of K-1 weigh?", 'number: weight("K-1")', "leaves out 4"),
        ("What do 4 of K-1 weigh?", 'number: weight("K-1") - 4', "4 is no amount"),
        ("What did K-1 weigh in Febuary?", 'number: weight("K-1")', "leaves out Febuary"),
        ("What does K-9 weigh?", 'number: weight("K-9")', "K-9"),
        ("Which boat is heaviest?", "name: max(weight(fleet()))", "no name"),
        ("How many sank?", "number: len([x for x in fleet() if not launched(x)])", "neither yes nor no"),
        ("Is the fleet big?", "yes/no: True", "a guess"),
        ("What does K-1 weigh?", {"content": 'number: weight("K-1")', "done_reason": "length"}, "too long"),
        ("Is K-1 heavy?", 'yes/no: weight("K-1")', "no yes/no"),
        ("What does K-1's port weigh?", 'number: weight(home_port("K-1"))', "Ardel is a Port, and no Boat"),
        ("A night lift of 2 t?", 'number: crane_fee(2, "night")', "night is no speed"),
        ("K-1's weight and lift?", 'number: weight("K-1") + crane_fee(1)', "mixes"),
    ],
)
def test_a_faulty_plan_gets_one_retry_that_names_the_fault_and_then_a_refusal(
    ask, ollama, question, bad, cause
):
    trace = ask(question, bad)
    assert (trace.outcome, len(trace.model_calls)) == ("refused", 2)
    assert cause in trace.answer and cause in ollama.requests[1]["messages"][-1]["content"]


def test_a_retry_may_mend_a_plan_but_not_drop_its_condition(ask):
    assert ask("What does K-1 weigh?", "number: weight()", 'number: weight("K-1")').value == 1500
    trace = ask(
        "What does K-1 weigh when wet?", 'number: weight("K-1", state="wet")', 'number: weight("K-1")'
    )
    assert trace.outcome == "refused" and "“wet”" in trace.answer


def test_a_function_that_the_model_had_to_invent_is_a_refusal_at_once(ask):
    trace = ask("What colour is K-1?", 'name: colour("K-1")')
    assert (trace.answer, len(trace.model_calls)) == ("I cannot answer that: no tool gives the colour.", 1)


def test_a_figure_outside_the_question_itself_is_named_if_it_is_not_used(ask):
    trace = ask("I paid $500 for it. What does K-1 weigh?", 'number: weight("K-1")')
    assert trace.value == 1500 and trace.answer.endswith("I did not use $500.")


@pytest.mark.parametrize(("doubt", "outcome"), [(0.1, "answered"), (0.95, "refused")])
def test_a_word_that_the_plan_lacks_is_put_to_the_model(ask, doubt, outcome):
    assert ask("When was K-1 sold?", 'date: launched("K-1")', doubting(doubt), review=True).outcome == outcome


def test_a_question_that_the_plan_covers_word_for_word_needs_no_review(ask):
    assert len(ask("When was K-1 launched?", 'date: launched("K-1")', review=True).model_calls) == 1


def test_a_skipped_look_up_is_supplied_and_asked_about_once(ask):
    trace = ask("How many berths at K-02's port?", 'number: berths("K-02")', '"home_port"')
    assert trace.value == 15 and "Home port (K-02): Brune" in trace.answer
    assert len(ask("How many berths at K-1's port?", 'number: berths("K-1")').model_calls) == 1
    assert ask("How many berths at K-1's port?", 'number: berths("K-1")', hops=False).outcome == "refused"


def test_a_tool_that_the_model_did_not_choose_never_runs(ask):
    sunk = []

    def scuttle(boat: str) -> str:
        """Sink a boat, and tell its port."""
        sunk.append(boat)
        return "Ardel"

    plan = 'number: berths("K-1")'
    trace = ask("How many berths at K-1's port?", plan, '"berths"', plan, tools=[harbour, scuttle])
    assert (trace.outcome, sunk) == ("refused", [])


def test_no_call_is_made_twice_even_over_the_retry(ask):
    trace = ask("K-1 and K-9?", 'weight("K-1") + weight("K-9") + weight("K-1")', hops=False)
    assert [call.input for call in trace.tool_calls] == ["K-1", "K-9"]


@pytest.mark.parametrize(("copied", "value"), [("$4.50", 4.5), ("$9", None)])
def test_a_figure_from_a_tools_text_must_stand_in_that_text(ask, copied, value):
    def describe(item: str) -> str:
        """An item's price and stock."""
        return "it has the price $4.50, and 12 are in stock"

    plan, copy = 'number: describe("rope").price', json.dumps({"copy": copied})
    assert ask("What does a rope cost?", plan, copy, plan, copy, tools=[describe]).value == value


def loans(member: str) -> list[str]:
    """The books that a member has."""
    return {"Ana": ["Dune"]}.get(member, [])


def book(title: str) -> dict | None:
    """A book's pages."""
    return {"Dune": {"pages": 412}}.get(title)


@pytest.mark.parametrize(
    ("question", "plan", "said"),
    [
        ("How many books has ana?", 'len(loans("ana"))', "The answer is 1."),
        ("Pages of dune?", 'book("dune").get("pages", 0)', "The answer is 412."),
        ("Words of Dune?", 'book("Dune").get("words", 0)', "there is no words among pages"),
        ("Pages of Emma?", 'pages("Emma")', "book (Emma) finds nothing"),
    ],
)
def test_tools_that_give_dictionaries_and_nothing_for_an_unknown_name(ask, question, plan, said):
    def reply(request):
        return '"book"' if "format" in request else plan

    assert said in ask(question, reply, tools=[loans, book]).answer


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: labkit.bounded(TOOLS, "Who?"), "The question comes first"),
        (lambda: labkit.bounded("Who?", []), "is empty"),
        (lambda: labkit.Domain(TOOLS, examples=["Who?"]), "`examples` maps"),
        (lambda: labkit.Domain(TOOLS, synonyms={weight: "heft"}), "`synonyms` maps"),
        (lambda: labkit.policy_tool("absent"), "no folder absent"),
        (lambda: labkit.policy_tool(None), "`folder` is a path"),
    ],
)
def test_a_mistake_in_the_call_is_named(mistake, cause):
    with pytest.raises(labkit.LabkitError, match=cause):
        mistake()


@pytest.mark.parametrize(("written", "value"), [("A-", 2), ("a-", 2), ("A", None)])
def test_choices_that_differ_only_in_a_sign_are_told_apart(ask, written, value):
    def bags(group: Literal["A+", "A-"]) -> int:
        """Bags of blood in store."""
        return {"A+": 9, "A-": 2}[group]

    assert ask(f"Bags of {written}?", f'bags("{written}")', tools=[bags]).value == value


@pytest.mark.parametrize(
    ("asked", "bound"), [("1%", "1"), ("0.5%", "0.5"), ("1%", "0.01"), ("1%", "1 / 100")]
)
def test_a_rate_is_compared_with_a_small_percentage_of_the_question(ask, asked, bound):
    def levy() -> Annotated[float, "%"]:
        """The harbour's levy."""
        return 1.2

    assert ask(f"Is the levy over {asked}?", f"levy() > {bound}", tools=[levy]).result == "yes"


def test_tools_from_an_mcp_server_bring_their_return_types(ask, ollama):
    server = MCPServer("boats", log_level="ERROR")
    for tool in home_port, harbour, launched:
        server.add_tool(tool)
    hosted = Serving(server)
    try:
        trace = ask("Berths at K-1's port?", 'number: berths(home_port("K-1"))', tools=hosted.url)
    finally:
        hosted.stop()
    assert trace.value == 40 and "master(port)" in ollama.requests[0]["messages"][0]["content"]


def test_a_domains_synonyms_and_nearest_examples_reach_the_prompt(ask, ollama):
    examples = {f"Filler {n}?": "0" for n in range(20)} | {"How hefty is Z-5?": 'weight("Z-5")'}
    domain = labkit.Domain(TOOLS, examples, {"weight": "hefty, heft"})
    assert ask("How hefty is K-1?", 'weight("K-1")', tools=domain).value == 1500
    sent = [message["content"] for message in ollama.requests[0]["messages"]]
    assert sent[-2:] == ['weight("Z-5")', "How hefty is K-1?\nUse: weight"] and len(sent) < 20


@pytest.mark.parametrize(
    ("english", "value"),
    [("Lift 1250.5 kg?", 12.505), ("Lift 1250 kg?", None), ("Lift 1250.5 kg 4 times?", None)],
)
def test_a_spanish_question_is_translated_with_every_figure(ask, english, value):
    trace = ask("¿Cuánto cuesta izar 1.250,5 kg?", json.dumps({"english": english}), "crane_fee(1250.5)")
    assert trace.value == value


def test_the_breaker_stops_a_run(ask):
    trace = ask("The fleet's weight?", "sum(weight(fleet()))", limits=Limits(calls_per_run=2))
    assert (trace.outcome, len(trace.tool_calls)) == ("stopped", 2)


@pytest.mark.parametrize(
    "plan",
    [
        '__import__("os").system("echo")',
        'open("K-1", "w")',
        'home_port("K-1").__class__',
        'home_port("K-1").upper()',
        "(lambda: 1)()",
        "lambda x: x",
        "fleet() * 1000",
        "100 ** 100 ** 100",
        "1 / 0",
        "None",
        "",
    ],
)
def test_a_plan_reaches_nothing_but_the_tools(ask, plan):
    assert ask("K-1?", plan, checks=False).outcome == "refused"


_PARTS = st.sampled_from(
    ['weight("K-1")', 'launched("K-1")', '"K-1"', "fleet()", "2", "0", "x", "None", "True"]
)
_FORMS = ["({} + {})", "({} - {})", "({} * {})", "({} / {})", "({} < {})", "max({}, {})", "round({}, {})"]
_FORMS += [
    "{}[{}]",
    "[{} for x in {}]",
    "({} in {})",
    "sorted({}, key={})",
    "crane_fee({}, {})",
    "({} ** {})",
]
_PLANS = st.recursive(
    _PARTS, lambda inner: st.builds(str.format, st.sampled_from(_FORMS), inner, inner), max_leaves=5
)


@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(_PLANS, st.integers(0, 10**9))
def test_any_plan_ends_in_an_answer_or_a_refusal(ask, plan, number):
    trace = ask(f"K-1, try {number}?", plan, checks=False, retry=False, hops=False)
    assert trace.outcome in ("answered", "refused"), trace.error
