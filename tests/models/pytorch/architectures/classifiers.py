"""Classifiers of images and of video, from torchvision and timm."""

from functools import partial

import timm
from torchvision import models

convnext_tiny = models.convnext_tiny
densenet121 = models.densenet121
googlenet = partial(models.googlenet, aux_logits=False, init_weights=False)
inception_v3 = partial(models.inception_v3, aux_logits=False, init_weights=False)
mnasnet = models.mnasnet1_0
r2plus1d = models.video.r2plus1d_18
regnet_y = models.regnet_y_800mf
resnext50 = models.resnext50_32x4d
shufflenet_v2 = models.shufflenet_v2_x1_0
squeezenet = models.squeezenet1_1
swin_t = models.swin_t

ghostnet = partial(timm.create_model, "ghostnet_100")
levit = partial(timm.create_model, "levit_128s")
mobilevit = partial(timm.create_model, "mobilevit_xs")
poolformer = partial(timm.create_model, "poolformer_s12")
rexnet = partial(timm.create_model, "rexnet_100")
