"""Writes a GGUF file with one layer of random weights, which a real server loads at once.

Its tokenizer makes a token of each byte, which is the most that any does.
"""

import sys

import gguf
import numpy as np

WIDTH = 32
path, context = sys.argv[1], int(sys.argv[2])
tokens = [b"<unk>", b"<s>", b"</s>", "▁".encode()]
kinds = [gguf.TokenType.UNKNOWN, *[gguf.TokenType.CONTROL] * 2, gguf.TokenType.NORMAL]
tokens += [b"<0x%02X>" % byte for byte in range(256)]
kinds += [gguf.TokenType.BYTE] * 256

writer = gguf.GGUFWriter(path, "llama")
writer.add_file_type(gguf.LlamaFileType.ALL_F32)
writer.add_context_length(context)
writer.add_embedding_length(WIDTH)
writer.add_feed_forward_length(WIDTH)
writer.add_block_count(1)
writer.add_head_count(1)
writer.add_head_count_kv(1)
writer.add_layer_norm_rms_eps(1e-5)
writer.add_tokenizer_model("llama")
writer.add_token_list(tokens)
writer.add_token_types(kinds)
writer.add_token_scores([0.0] * len(tokens))

shapes = {"token_embd": (len(tokens), WIDTH), "output": (len(tokens), WIDTH)}
for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
    shapes[name] = (WIDTH,)
for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
    shapes[f"blk.0.{name}"] = (WIDTH, WIDTH)
random = np.random.default_rng(1)
for name, shape in shapes.items():
    writer.add_tensor(f"{name}.weight", random.normal(0, 0.1, shape).astype(np.float32))
writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
