"""The models for which labkit has a prompt template and a route from huggingface.co."""

import os
import re
from dataclasses import dataclass
from importlib.resources import files

COURSE_MODEL = "granite3.3:2b"

# Ollama's default repeat penalty of 1.1 punishes copying a figure, which is half of an agent's job.
PARAMETERS = {"num_ctx": 4096, "repeat_penalty": 1.0}

# From 0.30, Ollama drops our template for the one inside pulled weights if that can do more, unless our text
# holds the test below (goTemplateHasToolRoundTrip in server/images.go). Granite's template does pass on tool
# results, without such a test. A comment leaves the prompt as it is.
_KEEP_TEMPLATE = '{{- /* Ollama keeps a template that holds: eq .Role "tool" */ -}}\n'


@dataclass(frozen=True)
class Recipe:
    repository: str
    template_name: str
    pre_tokenizer: str
    quantization: str
    library_gb: float | None  # None where Ollama's library lacks the model.
    hub_gb: float

    @property
    def template(self) -> str:
        """For a build from the hub. Every byte of it counts towards the digest that recordings carry."""
        return (files("labkit.model") / "templates" / f"{self.template_name}.gotmpl").read_text()

    @property
    def pulled_template(self) -> str:
        """For weights that may embed a template of their own."""
        return self.template + _KEEP_TEMPLATE


RECIPES = {
    COURSE_MODEL: Recipe("ibm-granite/granite-3.3-2b-instruct", "granite", "refact", "q4_K_M", 1.5, 5.1),
    "smollm2:135m": Recipe("HuggingFaceTB/SmolLM2-135M-Instruct", "chatml", "smollm", "q8_0", 0.3, 0.3),
    "smollm2:1.7b": Recipe("HuggingFaceTB/SmolLM2-1.7B-Instruct", "chatml", "smollm", "q4_K_M", 1.8, 3.4),
    "smollm3:3b": Recipe("HuggingFaceTB/SmolLM3-3B", "smollm3", "smaug-bpe", "q4_K_M", None, 6.2),
}


def listed_name(model: str) -> str:
    """One spelling for all the names of a model: Ollama's DisplayShortest (types/model), in lower case."""
    name = re.sub(r"^(\w+://)?(registry\.ollama\.ai/)?(library/)?", "", model.lower())
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"


def installed_name(model: str) -> str:
    """A model with a recipe gets a name of our own, so the user's copy of it stays untouched."""
    name = library_name(model)
    return f"labkit-{name}" if name in RECIPES else model


def library_name(model: str) -> str:
    """The name to give `labkit setup`: the inverse of `installed_name`."""
    stripped = listed_name(model).removeprefix("labkit-")
    return stripped if stripped in RECIPES else model


def setup_command(model: str, from_hub: bool = False) -> str:
    """The command that gets `model`, as this user must type it."""
    name = library_name(model)
    from_hub = from_hub or (name in RECIPES and RECIPES[name].library_gb is None)
    runner = f"uv run {'--extra hub ' * from_hub}" if "UV" in os.environ else ""  # `uv run` sets UV.
    return f"{runner}labkit setup{f' --model {name}' * (name != COURSE_MODEL)}{' --from-hub' * from_hub}"
