"""Networks from an image to an image: segmentation, super-resolution and style transfer."""

from functools import partial
from itertools import pairwise

import torch
import transformers
from torch import nn
from torchvision.models import segmentation

deeplab_v3 = partial(segmentation.deeplabv3_mobilenet_v3_large, weights_backbone=None)
lraspp = partial(segmentation.lraspp_mobilenet_v3_large, weights_backbone=None)


def segformer() -> nn.Module:
    """B0."""
    config = transformers.SegformerConfig(num_labels=150)
    return transformers.SegformerForSemanticSegmentation(config)


def swin2sr() -> nn.Module:
    """The lightweight form, with two of its four stages."""
    config = transformers.Swin2SRConfig(
        embed_dim=60, depths=[6, 6], num_heads=[6, 6], upsampler="pixelshuffledirect"
    )
    return transformers.Swin2SRForImageSuperResolution(config)


class UNet(nn.Module):  # type: ignore[misc]
    """With GroupNorm and SiLU, as in diffusion and medical models."""

    def __init__(self, widths: tuple[int, ...] = (32, 64, 128, 256)) -> None:
        super().__init__()
        steps = list(pairwise(widths))
        self.first = self._block(3, widths[0])
        self.down = nn.ModuleList(self._block(narrow, wide) for narrow, wide in steps)
        self.up = nn.ModuleList(nn.ConvTranspose2d(wide, narrow, 2, 2) for narrow, wide in steps)
        self.merge = nn.ModuleList(self._block(2 * narrow, narrow) for narrow, _ in steps)
        self.last = nn.Conv2d(widths[0], 2, 1)

    @staticmethod
    def _block(inputs: int, outputs: int) -> nn.Module:
        layers = []
        for width in (inputs, outputs):
            layers += [nn.Conv2d(width, outputs, 3, padding=1), nn.GroupNorm(8, outputs), nn.SiLU()]
        return nn.Sequential(*layers)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        levels = [self.first(x)]
        for block in self.down:
            levels.append(block(nn.functional.max_pool2d(levels[-1], 2)))
        x = levels.pop()
        for up, merge in zip(self.up[::-1], self.merge[::-1], strict=True):
            x = merge(torch.cat([levels.pop(), up(x)], 1))
        return self.last(x)


unet = UNet


def espcn() -> nn.Module:
    """Shi et al.'s sub-pixel network, which triples the size."""
    return nn.Sequential(
        *(nn.Conv2d(3, 64, 5, padding=2), nn.Tanh(), nn.Conv2d(64, 32, 3, padding=1), nn.Tanh()),
        *(nn.Conv2d(32, 27, 3, padding=1), nn.PixelShuffle(3)),
    )


class Residual(nn.Sequential):  # type: ignore[misc]
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + super().forward(x)


def fast_style() -> nn.Module:
    """Johnson et al.'s network, with reflected borders and instance normalisation."""

    def layer(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Sequential:
        convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, padding_mode="reflect")
        return nn.Sequential(convolution, nn.InstanceNorm2d(outputs, affine=True), nn.ReLU())

    return nn.Sequential(
        *(layer(3, 32, 9), layer(32, 64, 3, 2), layer(64, 128, 3, 2)),
        *(Residual(layer(128, 128, 3), layer(128, 128, 3)[:2]) for _ in range(5)),
        *(nn.Upsample(scale_factor=2), layer(128, 64, 3)),
        *(nn.Upsample(scale_factor=2), layer(64, 32, 3)),
        layer(32, 3, 9)[0],
    )
