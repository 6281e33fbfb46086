"""One bank's files, read on first use and shared by all the tools that work on them."""

from functools import cached_property
from pathlib import Path
from typing import Annotated

from langchain_core.tools import StructuredTool
from pydantic import BeforeValidator

from labkit.bank.transactions import Transactions
from labkit.errors import LabkitError
from labkit.files import paths
from labkit.tools.documents import Documents
from labkit.tools.own import Tools, load_tools

# Models write null for an argument that they leave out. In the schema it stays a plain string.
OptionalText = Annotated[str, BeforeValidator(lambda value: "" if value is None else str(value))]


class Bank:
    def __init__(self, folder: Path | None = None) -> None:
        self._given = folder

    @property
    def folder(self) -> Path:
        return self._given or paths.data_dir() / "bank"

    @cached_property
    def transactions(self) -> Transactions:
        return Transactions(self.folder / "transactions.csv")

    @cached_property
    def documents(self) -> Documents:
        return Documents(self.folder / "policies")


class BankTool(StructuredTool):
    """A tool that says which bank it reads, so that others can be built on the same one."""

    bank: Bank


def bank_of(tools: Tools, system: str = "This system") -> Bank:
    for tool in load_tools(tools):
        if isinstance(tool, BankTool):
            return tool.bank
    others = "react, classic, native or bounded"
    raise LabkitError(f"{system} works only on a bank's tools. For your own, use {others}.")
