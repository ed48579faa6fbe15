"""Writes a Llama snapshot for llama.cpp, with every matrix as Q4_0 and no vocabulary.

Usage: tools/python --environment decoders -m tests.models.write_gguf SNAPSHOT_FOLDER OUTPUT_FILE
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  (It gives NumPy bf16.)
import numpy as np
from safetensors.numpy import load_file


def main(snapshot: Path, target: Path) -> None:
    config = json.loads((snapshot / "config.json").read_text())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_tokenizer_model("none")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    q4 = gguf.GGMLQuantizationType.Q4_0
    for source, narrow in load_file(snapshot / "model.safetensors").items():
        name, weights = names.get_name(source, (".weight",)), narrow.astype(np.float32)
        if count := heads.get(source.split(".")[-2]):
            # llama.cpp rotates neighbours, where Transformers rotates halves.
            halves = weights.reshape(count, 2, -1, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        if weights.ndim == 1:
            writer.add_tensor(name, weights)
        else:
            writer.add_tensor(name, gguf.quantize(weights, q4), raw_dtype=q4)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
