"""Write a file so that an interrupt never leaves half of it, and a user's own is never replaced."""

from pathlib import Path

from labkit.errors import LabkitError


def replace_file(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def save_own(path: str | Path, text: str, start: str) -> Path:
    """Write `text`. A file is replaced only if it begins with `start`, as ours do."""
    target = check_own(path, start)
    try:
        replace_file(target, text.encode(errors="replace"))
    except OSError as error:
        raise LabkitError(f"Cannot write {path}: {error.strerror}. Choose another name.") from error
    return target


def check_own(path: str | Path, start: str) -> Path:
    """Raises unless `save_own` may write there, so that a long run can ask first."""
    target = Path(path).expanduser()
    if not target.parent.is_dir():
        raise LabkitError(f"Cannot write {path}: there is no folder {target.parent}.")
    try:
        with target.open("rb") as file:
            is_ours = file.read(len(start.encode())) == start.encode()
    except FileNotFoundError:
        return target
    except OSError as error:
        raise LabkitError(f"Cannot write {path}: {error.strerror}. Choose another name.") from error
    if not is_ours:
        raise LabkitError(f"{path} exists, and labkit did not write it. Choose another name.")
    return target
