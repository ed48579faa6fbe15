"""Saves a language model with seeded bf16 weights. Runs under python.sh.

Usage: seed_language_model.py CONFIG_AS_JSON OUTPUT_FOLDER
"""

import json
import sys

import torch
from transformers import AutoConfig, AutoModelForCausalLM

# Those of SmolLM2's tokenizer.
TOKENS = {"vocab_size": 49152, "bos_token_id": 1, "eos_token_id": 2, "pad_token_id": 2}


def main(settings: str, folder: str) -> None:
    torch.manual_seed(0)
    config = AutoConfig.for_model(**TOKENS, **json.loads(settings))
    AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
