"""One run: plan, check, work out, review. A faulty plan gets one retry, and then the run refuses."""

import ast
from dataclasses import dataclass
from typing import Any

from langchain_core.callbacks import dispatch_custom_event
from langchain_core.language_models import BaseChatModel

from labkit.errors import CannotAnswer, LabkitError
from labkit.model import conversation
from labkit.model.capture import CORRECTION_EVENT, capture
from labkit.model.conversation import Conversation, Turn
from labkit.reading.spanish import is_spanish, with_digits, with_english_figures
from labkit.reading.units import size_of
from labkit.systems.bounded import checks, prompt
from labkit.systems.bounded.hops import MAX_HOPS, Hops
from labkit.systems.bounded.interpreter import Interpreter
from labkit.systems.bounded.plans import Plan, read_plan
from labkit.systems.bounded.signatures import functions_of
from labkit.systems.bounded.toolbox import Toolbox
from labkit.systems.bounded.units import Units
from labkit.systems.bounded.values import Fault, worded
from labkit.systems.breaker import Breaker, Limits
from labkit.tools.own import Domain, Tools, load_tools
from labkit.trace import Answer, Refusal, Trace

DOUBT = 0.7  # From which the model's review drops a result.
MAX_QUESTION_CHARACTERS = 2000


@dataclass(frozen=True)
class Design:
    """Each part can be switched off, to measure what it buys."""

    checks: bool = True  # The plan holds the question's figures and names, and no others.
    hops: bool = True  # Code supplies a look-up that the plan skipped.
    review: bool = True  # The model reads whether the result answers the question.
    retry: bool = True
    limits: Limits | None = Limits(calls_per_run=200)


def bounded(
    question: str, tools: Tools, llm: BaseChatModel | None = None, design: Design | None = None
) -> Trace:
    if not isinstance(design, Design | None):
        raise LabkitError("On typed tools, `design` is a labkit.Design.")
    domain, design = load_tools(tools), design or Design()
    functions = functions_of(domain)
    breaker = Breaker(design.limits) if design.limits else None
    talk = Conversation(llm, prompt.opening(functions, domain), breaker.spend if breaker else lambda _: None)

    def answer(asked: str) -> Answer | Refusal:
        try:
            if not 0 < len(asked.strip()) <= MAX_QUESTION_CHARACTERS:
                raise CannotAnswer(f"a question has 1 to {MAX_QUESTION_CHARACTERS:,} characters")
            english = _translated(asked, talk) if is_spanish(asked) else asked
            units = Units(english, functions)
            # A name in the data may be Spanish too, and lost in translation.
            terms = domain.terms_in(f"{english}\n{asked}")
            with conversation.current.set(talk):
                return _Run(
                    english, terms, domain, design, talk, units, Toolbox(units.functions, breaker)
                ).answer()
        except (CannotAnswer, Fault) as error:
            return Refusal(f"I cannot answer that: {error}.")

    return capture(answer, question)


@dataclass
class _Run:
    question: str
    terms: list[str]
    domain: Domain
    design: Design
    talk: Conversation
    units: Units
    toolbox: Toolbox
    first_plan: Plan | None = None

    def answer(self) -> Answer:
        *examples, (_, request) = prompt.request(self.question, self.terms, self.domain)
        try:
            return self._try(examples, request)
        except Fault as fault:
            if not self.design.retry:
                raise
            complaint = f"Take care: in a first try, {fault}."
        dispatch_custom_event(CORRECTION_EVENT, {"output": complaint})
        # Shown its first plan, a small model copies it.
        return self._try(examples, f"{request}\n{complaint}")

    def _try(self, examples: list[Turn], request: str) -> Answer:
        functions = self.toolbox.functions
        reply = self.talk.reply(*examples, ("user", request), stop=["\n", "#"])
        if reply.response_metadata.get("done_reason") == "length":  # What is left of it may still parse.
            raise Fault("the plan is too long")
        plan = read_plan(reply.text, self.question, functions)
        self.first_plan = self.first_plan or plan
        checks.check_calls(plan, functions)
        due, aside = checks.left_out(plan, self.question)
        if self.design.checks:
            tool_words = [f"{one.stub()} {one.description}" for one in functions.values()]
            checks.check_sources(plan, self.question, " ".join([*self.terms, *tool_words]))
            if due:
                raise Fault(f"the plan leaves out {', '.join(due)}")
        self.toolbox.notes.clear()
        interpreter = Interpreter(Hops(self.toolbox, self.talk, MAX_HOPS * self.design.hops), self.units)
        result = interpreter.run(plan.tree, self.question)
        checks.check_sort(plan, result)
        if not (working := "; ".join(dict.fromkeys(interpreter.working))):
            raise Fault("the plan is a guess, and works nothing out")
        self._review(plan, self.first_plan, result)
        text = f"The answer is {worded(result)}. {working[0].upper()}{working[1:]}."
        value = worded(result) if isinstance(result, list) else size_of(result)
        return Answer(value, text + f" I did not use {', '.join(aside)}." * bool(aside))

    def _review(self, plan: Plan, first_plan: Plan, result: Any) -> None:
        """Code cannot tell if a word that a plan lacks is a condition or chatter. The model often can."""
        notes = "; ".join(dict.fromkeys(self.toolbox.notes))[:400]
        written = ast.unparse(plan.tree).replace("'", '"')
        document = f"{written} = {worded(result)}" + f"  # {notes}" * bool(notes)
        used = [term for term in self.terms if term.lower() in written.lower()]
        account = " ".join([document, *(word for term in used for word in self.domain.synonyms[term])])
        if self.design.checks and (lost := checks.dropped(first_plan, self.question, account)):
            raise CannotAnswer(f"no tool takes “{' '.join(lost)}” into account")
        could_be_an_excuse = isinstance(result, str) and " " in result  # Such as "not found".
        is_open = plan.only_looks_up and (
            could_be_an_excuse or not checks.is_fully_worded(self.question, account)
        )
        if self.design.review and is_open and self.talk.doubt(document, self.question) > DOUBT:
            raise CannotAnswer(f"the tools give {written}, which seems to be something else")


def _translated(question: str, talk: Conversation) -> str:
    spanish = with_english_figures(question)
    english = talk.text_for(f"Translate into English, and do not answer: {spanish}", "english")
    written = checks.marks(english.replace(",", ""))
    if not english or not checks.marks(spanish) <= written <= checks.marks(with_digits(spanish)):
        raise CannotAnswer("I could not put the question into English with the same figures")
    return english
