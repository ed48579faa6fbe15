"""Runs Whisper's encoder in f64. Usage: whisper_in_f64.py SNAPSHOT FEATURES.npy STATES.npy"""

import sys

import numpy as np
import torch
import transformers


def main(snapshot: str, features: str, states: str) -> None:
    encoder = transformers.WhisperModel.from_pretrained(snapshot).encoder.double().eval()
    with torch.no_grad():
        result = encoder(torch.from_numpy(np.load(features)).double()).last_hidden_state
    np.save(states, result.float().numpy())


if __name__ == "__main__":
    main(*sys.argv[1:])
