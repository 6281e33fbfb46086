"""The models for which labkit has a prompt template and a route from huggingface.co."""

from dataclasses import dataclass
from importlib.resources import files

COURSE_MODEL = "granite3.3:2b"

# Ollama's default repeat penalty of 1.1 punishes copying a figure, which is half of an agent's job.
PARAMETERS = {"num_ctx": 4096, "repeat_penalty": 1.0}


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
        return (files("labkit.model") / "templates" / f"{self.template_name}.gotmpl").read_text()


RECIPES = {
    COURSE_MODEL: Recipe("ibm-granite/granite-3.3-2b-instruct", "granite", "refact", "q4_K_M", 1.5, 5.1),
    "smollm2:135m": Recipe("HuggingFaceTB/SmolLM2-135M-Instruct", "chatml", "smollm", "q8_0", 0.3, 0.3),
    "smollm2:1.7b": Recipe("HuggingFaceTB/SmolLM2-1.7B-Instruct", "chatml", "smollm", "q4_K_M", 1.8, 3.4),
    "smollm3:3b": Recipe("HuggingFaceTB/SmolLM3-3B", "smollm3", "smaug-bpe", "q4_K_M", None, 6.2),
}


def installed_name(model: str) -> str:
    """A model with a recipe gets a name of our own, so the user's copy of it stays untouched."""
    return f"labkit-{model}" if model in RECIPES else model


def library_name(model: str) -> str:
    """The name to give `labkit setup`: the inverse of `installed_name`."""
    stripped = model.removeprefix("labkit-")
    return stripped if stripped in RECIPES else model
