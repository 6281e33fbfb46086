"""Read a text file that a user brought."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bs4.dammit import UnicodeDammit
from pydantic import TypeAdapter, ValidationError

from labkit.errors import LabkitError

MAX_FILE_BYTES = 50_000_000


def error_at(path: Path, line: int, cause: object) -> LabkitError:
    return LabkitError(f"{path}, line {line}: {cause}.")


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise LabkitError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 10**6} MB.")
        return path.read_bytes()
    except OSError as error:
        raise LabkitError(f"Cannot read {path}: {error.strerror}.") from error


def read_text(path: Path) -> str:
    data = read_bytes(path)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):  # How .xlsx and .ods begin, and .xls.
        raise LabkitError(
            f"{path} holds a workbook or a document, and not text. Save a table as CSV, "
            "or as .xlsx with that ending."
        )
    # Excel's plain CSV is windows-1252, and its Unicode text is UTF-16 with a byte-order mark.
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    return io.StringIO(text, newline=None).read()


def read_json[Shape](path: Path, shape: type[Shape]) -> Shape:
    with located(str(path)):
        return TypeAdapter(shape).validate_json(read_text(path))


def read_json_lines[Shape](path: Path, shape: type[Shape]) -> list[Shape]:
    return [record for _, record in numbered_json_lines(path, shape)]


def numbered_json_lines[Shape](path: Path, shape: type[Shape]) -> Iterator[tuple[str, Shape]]:
    """Each record, after the words that say where it stands."""
    adapter = TypeAdapter(shape)
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            if not line.lstrip().startswith("{"):
                raise LabkitError(
                    f"{path}, line {number}: write one JSON object a line, with nothing around them. "
                    "A table needs a name that ends in .csv."
                )
            with located(where := f"{path}, line {number}"):
                record = adapter.validate_json(line)
            yield where, record


@contextmanager
def located(where: str) -> Iterator[None]:
    """Turn a failed validation into a message that names the place and the field."""
    try:
        yield
    except ValidationError as error:
        fault = error.errors()[0]
        # The parser sees one line at a time, so its own line number would always be 1.
        cause = fault["msg"].removeprefix("Value error, ").replace(" line 1 column", " column")
        raise LabkitError(": ".join([where, *map(str, fault["loc"]), cause])) from error
