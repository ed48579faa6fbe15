"""torchvision's detectors, from an image to the boxes that survive suppression.

Seeded scores are all alike, so the thresholds are set to let a usual number of candidates through.
"""

from torch import nn
from torchvision.models import detection, mobilenet_v3_large
from torchvision.models.detection.backbone_utils import _mobilenet_extractor


def ssdlite() -> nn.Module:
    return detection.ssdlite320_mobilenet_v3_large(weights_backbone=None, score_thresh=0.02)


def faster_rcnn() -> nn.Module:
    return detection.fasterrcnn_mobilenet_v3_large_320_fpn(
        weights_backbone=None, box_score_thresh=0.015
    )


def fcos() -> nn.Module:
    backbone = _mobilenet_extractor(mobilenet_v3_large(), True, 6, returned_layers=[2, 3, 4, 5])
    return detection.FCOS(backbone, 91, min_size=192, max_size=192, score_thresh=0.2)
