"""Whisper's published weights in the form that the CTranslate2 runtime loads.

The runtime's own converter needs PyTorch, which is ten times the size of all the rest.
"""

import json
import shutil
from pathlib import Path
from typing import Any

PUBLISHED_FILES = (
    "model.safetensors",
    "config.json",
    "generation_config.json",
    "preprocessor_config.json",
    "tokenizer.json",
)


def convert(published: Path, target: Path) -> None:
    """Write the model whose `PUBLISHED_FILES` are in one folder to another, with 8-bit weights."""
    import numpy as np
    from ctranslate2.specs import WhisperSpec  # type: ignore[import-untyped]
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    shape = json.loads((published / "config.json").read_bytes())
    decoding = json.loads((published / "generation_config.json").read_bytes())
    tensors = {
        name.removeprefix("model."): tensor.astype(np.float32, copy=False)
        for name, tensor in load_file(published / "model.safetensors").items()
    }

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = tensors[f"{name}.weight"], tensors[f"{name}.bias"]

    def linear(spec: Any, *names: str) -> None:
        """Several projections of one input are stacked into one. That of the keys has no bias."""
        weights = [tensors[f"{name}.weight"] for name in names]
        biases = [tensors.get(f"{name}.bias", np.zeros(len(weights[0]), np.float32)) for name in names]
        spec.weight, spec.bias = np.concatenate(weights), np.concatenate(biases)

    def attention(spec: Any, name: str, *stacks: str) -> None:
        norm(spec.layer_norm, f"{name}_layer_norm")
        for slot, stack in zip(spec.linear, stacks, strict=True):
            linear(slot, *(f"{name}.{part}_proj" for part in stack.split()))

    sides = ("encoder", "decoder")
    model = WhisperSpec(
        *(shape[f"{side}_{size}"] for side in sides for size in ("layers", "attention_heads"))
    )
    for side in sides:
        half = getattr(model, side)
        half.position_encodings.encodings = tensors[f"{side}.embed_positions.weight"]
        norm(half.layer_norm, f"{side}.layer_norm")
        for index, layer in enumerate(half.layer):
            name = f"{side}.layers.{index}"
            attention(layer.self_attention, f"{name}.self_attn", "q k v", "out")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "k v", "out")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
    linear(model.encoder.conv1, "encoder.conv1")
    linear(model.encoder.conv2, "encoder.conv2")
    model.decoder.embeddings.weight = model.decoder.projection.weight = tensors["decoder.embed_tokens.weight"]

    tokenizer = Tokenizer.from_file(str(published / "tokenizer.json"))
    first_time = decoding["no_timestamps_token_id"] + 1  # From here on, tokens are times in steps of 20 ms.
    times = [f"<|{step / 50:.2f}|>" for step in range(shape["vocab_size"] - first_time)]
    model.register_vocabulary([*map(tokenizer.id_to_token, range(first_time)), *times])
    model.config.suppress_ids = decoding["suppress_tokens"]
    model.config.suppress_ids_begin = decoding["begin_suppress_tokens"]
    model.config.lang_ids = sorted(decoding.get("lang_to_id", {}).values())
    model.config.alignment_heads = decoding.get("alignment_heads", [])
    model.validate()
    model.optimize(quantization="int8")
    model.save(str(target))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copyfile(published / name, target / name)
