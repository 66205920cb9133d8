"""Turn SmolLM3's bf16 safetensors into a 4-bit GGUF: convert.py FOLDER OUTPUT.

It follows llama.cpp's convert_hf_to_gguf.py, which would need PyTorch.
"""
# These imports exist only in the set-up's venv.
# mypy: disable-error-code="import-not-found"

from __future__ import annotations

import json
import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

ARCHITECTURE = gguf.MODEL_ARCH.SMOLLM3
# The name under which llama.cpp knows this tokenizer's way of splitting text.
PRE_TOKENIZER = "smaug-bpe"
ROWS_AT_A_TIME = 1024


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple[int, ...]
    shard: Path
    offset: int

    def read_bits(self) -> NDArray[np.uint16]:
        count = math.prod(self.shape)
        bits = np.fromfile(self.shard, dtype="<u2", count=count, offset=self.offset)
        return bits.reshape(self.shape)

    @property
    def stored_type(self) -> gguf.GGMLQuantizationType:
        if len(self.shape) == 1:
            return gguf.GGMLQuantizationType.F32
        # The embeddings double as the output layer, which suffers most from 4 bits.
        if self.name == "model.embed_tokens.weight":
            return gguf.GGMLQuantizationType.Q8_0
        return gguf.GGMLQuantizationType.Q4_0


def list_tensors(folder: Path) -> Iterator[Tensor]:
    for shard in sorted(folder.glob("*.safetensors")):
        with shard.open("rb") as file:
            header_size = int.from_bytes(file.read(8), "little")
            header = json.loads(file.read(header_size))
            data_start = file.tell()
        header.pop("__metadata__", None)
        for name, entry in header.items():
            if entry["dtype"] != "BF16":
                raise ValueError(f"{name} is {entry['dtype']}, not BF16")
            offset = data_start + entry["data_offsets"][0]
            yield Tensor(name, tuple(entry["shape"]), shard, offset)


def add_hyperparameters(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_name("SmolLM3 3B")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    writer.add_rope_dimension_count(head_size)


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path, vocab_size: int) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens = {
        token_id: (text, gguf.TokenType.NORMAL)
        for text, token_id in tokenizer["model"]["vocab"].items()
    }
    for added in tokenizer["added_tokens"]:
        # Control tokens are hidden from replies; <tool_call> has to stay visible.
        special = added["special"]
        kind = gguf.TokenType.CONTROL if special else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    texts, kinds = zip(*(tokens[token_id] for token_id in range(vocab_size)))
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(PRE_TOKENIZER)
    writer.add_token_list(texts)
    writer.add_token_types(kinds)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def interleave_rotary_halves(
    rows: NDArray[np.uint16], heads: int
) -> NDArray[np.uint16]:
    """Transformers rotates each head's two halves; llama.cpp rotates adjacent rows."""
    halves = rows.reshape(heads, 2, -1, rows.shape[1])
    return halves.swapaxes(1, 2).reshape(rows.shape)


def encode(tensor: Tensor, config: dict[str, Any]) -> NDArray[Any]:
    bits = tensor.read_bits()
    if tensor.name.endswith("q_proj.weight"):
        bits = interleave_rotary_halves(bits, config["num_attention_heads"])
    elif tensor.name.endswith("k_proj.weight"):
        bits = interleave_rotary_halves(bits, config["num_key_value_heads"])
    pieces: list[NDArray[Any]] = []
    for start in range(0, len(bits), ROWS_AT_A_TIME):
        # A bf16 number is the upper half of a float32.
        widened = bits[start : start + ROWS_AT_A_TIME].astype(np.uint32) << 16
        pieces.append(gguf.quantize(widened.view(np.float32), tensor.stored_type))
    return np.concatenate(pieces)


def convert(folder: Path, output: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    tensors = list(list_tensors(folder))
    names = gguf.get_tensor_name_map(ARCHITECTURE, config["num_hidden_layers"])
    writer = gguf.GGUFWriter(output, gguf.MODEL_ARCH_NAMES[ARCHITECTURE])
    add_hyperparameters(writer, config)
    add_tokenizer(writer, folder, config["vocab_size"])
    for tensor in tensors:
        byte_shape = gguf.quant_shape_to_byte_shape(tensor.shape, tensor.stored_type)
        writer.add_tensor_info(
            names.get_name(tensor.name, try_suffixes=(".weight",)),
            byte_shape,
            np.dtype(np.uint8),
            math.prod(byte_shape),
            tensor.stored_type,
        )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for done, tensor in enumerate(tensors, start=1):
        writer.write_tensor_data(encode(tensor, config))
        print(f"[{done}/{len(tensors)}] {tensor.name}", flush=True)
    writer.close()


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
