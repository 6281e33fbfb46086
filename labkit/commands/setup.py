"""Start Ollama if need be, and get a model. Every step can be interrupted and repeated."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
import ollama
from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed
from tqdm import tqdm

from labkit.errors import LabkitError, ModelError
from labkit.files import paths
from labkit.model import faults, server
from labkit.model.catalog import PARAMETERS, RECIPES, Recipe, installed_name, library_name
lazy from labkit.model import hub  # Its packages are an extra.


def set_up(model: str, from_hub: bool) -> None:
    model = library_name(model)
    name, recipe = installed_name(model), RECIPES.get(model)
    if from_hub and not recipe:
        raise LabkitError(f"--from-hub can build {', '.join(RECIPES)}. For {model}, leave it out.")
    with _running_server():
        server.supported_version()
        client = ollama.Client(str(server.address()), trust_env=not server.is_local())
        try:
            if not _is_installed(name):
                if recipe and (from_hub or recipe.library_gb is None):
                    _build_from_hub(client, name, recipe)
                else:
                    _pull(client, model, recipe)
            elif recipe and server.template_state(name) == "outdated":
                _say(f"Updating the prompt template of {name}.")
                _apply_recipe(client, name, name, recipe)
        except (ollama.ResponseError, httpx.HTTPError, OSError, MemoryError) as error:
            reason = "out of memory" if isinstance(error, MemoryError) else str(error).rstrip(".")
            raise LabkitError(f"Could not get {model}: {reason}. {faults.download_advice(reason)}") from error
        if server.template_state(name) == "overruled":
            _say(server.OVERRULED)
        _say(f"Ready: {name}, build {server.installed_build(name)['digest'][:12]}.")


def _is_installed(name: str) -> bool:
    try:
        return bool(server.installed_build(name))
    except ModelError:
        return False


def _pull(client: ollama.Client, model: str, recipe: Recipe | None) -> None:
    if not _is_installed(model):
        _say(f"Pulling {model} from Ollama's library{f' (about {recipe.library_gb} GB)' if recipe else ''}.")
        try:
            _show_progress(client.pull(model, stream=True))
        except ollama.ResponseError as error:
            advice = faults.download_advice(error.error)
            if recipe and not faults.is_of_this_machine(error.error):
                advice += (
                    f" If the library is out of reach, run: {server.setup_command(model, from_hub=True)}"
                )
            raise LabkitError(f"Ollama could not pull {model}: {error.error}\n{advice}") from error
    if recipe:
        _apply_recipe(client, installed_name(model), model, recipe)


def _apply_recipe(client: ollama.Client, name: str, weights_of: str, recipe: Recipe) -> None:
    template = recipe.pulled_template
    _show_progress(
        client.create(name, from_=weights_of, template=template, parameters=PARAMETERS, stream=True)
    )


def _build_from_hub(client: ollama.Client, name: str, recipe: Recipe) -> None:
    try:
        download, write_gguf = hub.download, hub.write_gguf
    except ModuleNotFoundError as error:
        fix = server.setup_command(name, from_hub=True) if "UV" in os.environ else 'pip install ".[hub]"'
        raise LabkitError(f"--from-hub needs the package {error.name}. Run: {fix}") from error
    _say(f"Downloading {recipe.repository}: {recipe.hub_gb} GB. Building takes up to three times that again.")
    folder = download(recipe)
    # A fixed name, so that a run that was killed leaves nothing that the next will not replace.
    weights = paths.cache_dir() / f"{folder.name}.gguf"
    weights.parent.mkdir(parents=True, exist_ok=True)
    try:
        write_gguf(recipe, folder, weights)
        _say(f"Handing {weights.stat().st_size / 1e9:.1f} GB to Ollama.")
        files = {"model.gguf": client.create_blob(weights)}
    finally:
        weights.unlink(missing_ok=True)
    shape = {"quantize": recipe.quantization, "template": recipe.template, "parameters": PARAMETERS}
    _show_progress(client.create(name, files=files, stream=True, **shape))  # type: ignore[call-overload]


def _show_progress(updates: Iterable[ollama.ProgressResponse]) -> None:
    bar = None
    for update in updates:
        if not update.total:
            continue
        if bar is None or bar.total != update.total:
            if bar is not None:
                bar.close()
            bar = tqdm(desc=update.status, total=update.total, unit="B", unit_scale=True)
        bar.update((update.completed or 0) - bar.n)
    if bar is not None:
        bar.close()


@contextmanager
def _running_server() -> Iterator[None]:
    """A server that we start stays up for the notebooks, unless the set-up fails. No other is touched."""
    try:
        server.version()
    except ModelError as error:
        program = shutil.which("ollama")
        if not (program and server.is_local() and isinstance(error.__cause__, httpx.ConnectError)):
            raise
    else:
        yield
        return
    log = paths.cache_dir() / "ollama.log"
    try:
        process = _start(program, log)
    except OSError as error:
        raise LabkitError(f"Could not start Ollama: {error}. Run `ollama serve` yourself.") from error
    try:
        _wait_for_server(log)
        yield
    except BaseException:
        process.terminate()
        process.wait()
        raise
    _say(f"Ollama keeps running as process {process.pid}. After a restart, run this command again.")


def _start(program: str, log: Path) -> subprocess.Popen[bytes]:
    _say("Starting Ollama.")
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("wb") as output:
        return subprocess.Popen(
            [program, "serve"],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env=os.environ | {"OLLAMA_HOST": str(server.address())},  # Loopback, even where it says 0.0.0.0.
            # Apart from this terminal, on POSIX and on Windows, so that closing it leaves the server up.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )


def _wait_for_server(log: Path) -> None:
    patience = Retrying(
        retry=retry_if_exception_type(ModelError),
        stop=stop_after_delay(30),
        wait=wait_fixed(0.2),
        reraise=True,
    )
    try:
        patience(server.version)
    except ModelError as error:
        raise LabkitError(f"Ollama did not start. Its log is {log}") from error


def _say(text: str) -> None:
    print(text, file=sys.stderr)
