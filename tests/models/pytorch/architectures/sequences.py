"""Networks for text and sound: recurrent ones, transformers, a separator and a vocoder."""

import torch
import transformers
from torch import nn

VOCABULARY = 30522  # That of the tokeniser which makes the inputs.


class GruTagger(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(VOCABULARY, 128)
        self.gru = nn.GRU(128, 256, num_layers=2, bidirectional=True, batch_first=True)
        self.tags = nn.Linear(512, 32)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.tags(self.gru(self.embedding(tokens))[0]).log_softmax(-1)


class Crnn(nn.Module):  # type: ignore[misc]
    """Shi et al.'s reader of a line of text, 32 pixels high."""

    def __init__(self) -> None:
        super().__init__()
        layers, width = [], 3
        for outputs, pool in ((64, 2), (128, 2), (256, 0), (256, (2, 1)), (512, 0), (512, (2, 1))):
            layers += [nn.Conv2d(width, outputs, 3, padding=1), nn.BatchNorm2d(outputs), nn.ReLU()]
            layers += [nn.MaxPool2d(pool)] if pool else []
            width = outputs
        self.features = nn.Sequential(*layers, nn.Conv2d(512, 512, 2), nn.ReLU())
        self.lstm = nn.LSTM(512, 256, num_layers=2, bidirectional=True)
        self.letters = nn.Linear(512, 96)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        return self.letters(self.lstm(self.features(image).squeeze(2).permute(2, 0, 1))[0])


class KeywordSpotter(nn.Module):  # type: ignore[misc]
    """A log spectrogram, and separable 1-D convolutions as in MatchboxNet."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("window", torch.hann_window(400))
        self.register_buffer("bands", torch.rand(64, 201) ** 8)
        layers, width = [], 64
        for size in (11, 13, 13, 15, 15, 17, 17, 29):
            layers += [nn.Conv1d(width, width, size, padding=size // 2, groups=width)]
            layers += [nn.Conv1d(width, 128, 1), nn.BatchNorm1d(128), nn.ReLU()]
            width = 128
        self.body = nn.Sequential(
            *layers, nn.AdaptiveAvgPool1d(1), nn.Flatten(), nn.Linear(128, 35)
        )

    def forward(self, sound: torch.Tensor) -> torch.Tensor:
        bins = torch.stft(sound, 400, 160, window=self.window, return_complex=False)
        return self.body((self.bands @ bins.square().sum(-1) + 1e-2).log())


class ConvTasNet(nn.Module):  # type: ignore[misc]
    """Luo and Mesgarani's separator of two voices, with one stack of dilated blocks."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.Conv1d(1, 256, 32, 16)
        self.bottleneck = nn.Sequential(nn.GroupNorm(1, 256), nn.Conv1d(256, 128, 1))
        self.blocks = nn.ModuleList(
            nn.Sequential(
                *(nn.Conv1d(128, 256, 1), nn.PReLU(), nn.GroupNorm(1, 256)),
                nn.Conv1d(256, 256, 3, padding=2**level, dilation=2**level, groups=256),
                *(nn.PReLU(), nn.GroupNorm(1, 256), nn.Conv1d(256, 128, 1)),
            )
            for level in range(8)
        )
        self.masks = nn.Sequential(nn.PReLU(), nn.Conv1d(128, 512, 1), nn.Sigmoid())
        self.decoder = nn.ConvTranspose1d(256, 1, 32, 16)

    def forward(self, sound: torch.Tensor) -> torch.Tensor:
        mixture = self.encoder(sound[:, None]).relu()
        x = self.bottleneck(mixture)
        for block in self.blocks:
            x = x + block(x)
        voices = self.masks(x).unflatten(1, (2, 256)) * mixture[:, None]
        return self.decoder(voices.flatten(0, 1))


gru_tagger, crnn, keyword_spotter, conv_tasnet = GruTagger, Crnn, KeywordSpotter, ConvTasNet


def wav2vec2() -> nn.Module:
    """The base model, with four of its twelve layers."""
    return transformers.Wav2Vec2ForCTC(transformers.Wav2Vec2Config(num_hidden_layers=4))


def hifigan() -> nn.Module:
    config = transformers.SpeechT5HifiGanConfig(
        upsample_initial_channel=256, normalize_before=False, initializer_range=0.03
    )
    return transformers.SpeechT5HifiGan(config)


def deberta_v3() -> nn.Module:
    """The extra small model, with six of its twelve layers."""
    config = transformers.DebertaV2Config(
        vocab_size=VOCABULARY,
        hidden_size=384,
        num_hidden_layers=6,
        num_attention_heads=6,
        intermediate_size=1536,
        relative_attention=True,
        position_buckets=256,
        pos_att_type=["p2c", "c2p"],
        position_biased_input=False,
        share_att_key=True,
        norm_rel_ebd="layer_norm",
    )
    return transformers.DebertaV2Model(config)


def t5_encoder() -> nn.Module:
    """The small model."""
    return transformers.T5EncoderModel(transformers.T5Config(vocab_size=VOCABULARY))


def convbert() -> nn.Module:
    """The small model."""
    config = transformers.ConvBertConfig(
        embedding_size=128, hidden_size=256, num_attention_heads=4, intermediate_size=1024
    )
    return transformers.ConvBertModel(config)
