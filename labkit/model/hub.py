"""Download a Llama-layout model from huggingface.co and write it as GGUF, without PyTorch.

Ollama runs Granite, but its own importer refuses Granite's safetensors.
"""

import json
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches NumPy the bfloat16 that the weights are stored in)
import numpy as np
from huggingface_hub import constants, snapshot_download
from huggingface_hub.errors import XetDownloadError
from huggingface_hub.utils import httpx as hub_httpx  # Another package than ours, with errors of its own.
from safetensors import safe_open
from socksio import SOCKSError
from tqdm import tqdm

from labkit.model.catalog import Recipe

A_DAY = 86_400


def download(recipe: Recipe) -> Path:
    """Fetch the weights. The hub's cache keeps finished files, so a second call resumes. Raises OSError."""
    wanted = ["config.json", "tokenizer.json", "model*.safetensors"]
    # A mirror's set-up may give years for "no limit", and the hub's client overflows past 24 days.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, A_DAY)
    try:
        return Path(snapshot_download(recipe.repository, allow_patterns=wanted))
    # hf_xet, which fetches the large files, raises RuntimeError.
    except (hub_httpx.HTTPError, SOCKSError, XetDownloadError, RuntimeError) as error:
        raise OSError(str(error) or type(error).__name__) from error


def write_gguf(recipe: Recipe, folder: Path, target: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, config["model_type"], use_temp_file=True)
    _add_architecture(writer, config)
    _add_tokenizer(writer, config, json.loads((folder / "tokenizer.json").read_bytes()), recipe)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for shard in sorted(folder.glob("*.safetensors")):
        with safe_open(shard, "numpy") as tensors:
            for name in tqdm(sorted(tensors.keys()), desc=f"Converting {shard.name}", unit="tensor"):
                gguf_name = str(names.get_name(name, try_suffixes=(".weight",)))
                writer.add_tensor(gguf_name, _converted(name, tensors.get_tensor(name), config))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _converted(name: str, weights: np.ndarray, config: dict[str, Any]) -> np.ndarray:
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    if count := heads.get(name.split(".")[-2]):
        # The hub stores each head's rotary pairs as two halves; GGUF interleaves them.
        weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
    return weights.astype(np.float32 if weights.ndim == 1 else np.float16)


def _add_architecture(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    if config["model_type"] == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def _add_tokenizer(
    writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any], recipe: Recipe
) -> None:
    control = {token["id"]: token["content"] for token in tokenizer["added_tokens"]}
    tokens = {index: text for text, index in tokenizer["model"]["vocab"].items()} | control
    indices = range(config["vocab_size"])
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(recipe.pre_tokenizer)
    writer.add_token_list([tokens[index] for index in indices])
    writer.add_token_types(
        [gguf.TokenType.CONTROL if i in control else gguf.TokenType.NORMAL for i in indices]
    )
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
