"""A refund is only ever proposed. A person's click applies it, once, to a ledger that lives in memory."""

import threading
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from pathlib import Path

import ipywidgets as widgets
from langchain_core.tools import BaseTool, StructuredTool
from markupsafe import escape

import labkit
from labkit.bank.folder import bank_of
from labkit.bank.ledger import Transaction

WAITING = "waiting"


class RefundDesk:
    def __init__(self, data: str | Path) -> None:
        tools = labkit.all_tools(data)
        self._read = next(tool for tool in tools if tool.name == "get_transactions")
        self.ledger = list(bank_of(tools).transactions.rows)  # A copy. The file is never written.
        self.proposals: dict[Transaction, str] = {}  # By charge, so that asking twice proposes once.
        self._lock = threading.Lock()
        self._redraw: list[Callable[[], None]] = []

    @property
    def refunds(self) -> list[Transaction]:
        return [row for row in self.ledger if row.kind == "refund"]

    def tools(self) -> tuple[BaseTool, BaseTool]:
        """What an agent gets. Neither can approve."""
        about = "Propose to pay back one charge of the statement. The date is YYYY-MM-DD."
        return self._read, StructuredTool.from_function(self.propose_refund, description=about)

    def propose_refund(self, customer: str, date: str, amount: float) -> str:
        wanted = (customer.strip().upper(), date.strip(), Decimal(str(amount)))
        charges = (row for row in self.ledger if row.kind not in ("deposit", "refund"))
        if not (
            charge := next(
                (row for row in charges if (row.customer, str(row.date), row.amount) == wanted), None
            )
        ):
            return f"Error: {customer} has no charge of {amount:.2f} on {date}."
        with self._lock:
            status = self.proposals.setdefault(charge, WAITING)
        self._changed()
        if status != WAITING:
            return f"Error: that refund was already {status}."
        return f"Proposed a refund of ${charge.amount:.2f} to {charge.customer}. A person will decide."

    def decide(self, charge: Transaction, approve: bool) -> None:
        """Only the first decision counts, however many clicks arrive."""
        with self._lock:
            if self.proposals[charge] == WAITING:
                self.proposals[charge] = "approved" if approve else "rejected"
                self.ledger += [charge._replace(kind="refund")] * approve
        self._changed()

    def inbox(self) -> widgets.VBox:
        """The proposals, with their buttons. Showing it waits for nothing, so Run All goes straight on."""
        box = widgets.VBox()

        def draw() -> None:
            rows = [self._row(charge, status) for charge, status in self.proposals.items()]
            box.children = [*rows, widgets.HTML(f"Refunds in the scratch ledger: {len(self.refunds)}")]

        self._redraw.append(draw)
        draw()
        return box

    def _row(self, charge: Transaction, status: str) -> widgets.HBox:
        what = f"{charge.customer}, {charge.date}, {charge.description}, ${charge.amount:.2f}"
        parts = [widgets.HTML(f"{escape(what)}: <b>{status}</b>")]
        for label, approve in ("Approve", True), ("Reject", False):
            button = widgets.Button(description=label, disabled=status != WAITING)
            button.on_click(partial(lambda approve, _: self.decide(charge, approve), approve))
            parts.append(button)
        return widgets.HBox(parts)

    def _changed(self) -> None:
        for draw in self._redraw:
            draw()
