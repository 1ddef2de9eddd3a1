"""SigLIP, which puts pictures and sentences into one space."""

from collections.abc import Sequence

import numpy as np
import onnx
import torch
import transformers
from torch.nn import functional

from edgescene.core.arrays import Features
from edgescene.core.homography import full_frame_view
from edgescene.export.backbones.from_torch import Standardize, checked, converted
from edgescene.export.backbones.hub import fetching
from edgescene.export.onnx_io.builder import finished
from edgescene.export.quantize.smooth import smooth
from edgescene.export.quantize.static import run_quantizer
from edgescene.export.recipe import InputNormalization
from edgescene.normalize.resample import resample
from edgescene.sources.images.reader import read_image
from edgescene.sources.live.demo import PHOTOGRAPH

REPOSITORY = "google/siglip-base-patch16-224"
_SENTENCE_LENGTH = 64  # it was trained with this padding, and needs it
_SCALE = InputNormalization(224, mean=(0.5, 0.5, 0.5), deviation=(0.5, 0.5, 0.5))


class ImageEncoder(torch.nn.Module):
    """From RGB in 0..255 to an embedding of length 1."""

    def __init__(self) -> None:
        super().__init__()
        self.standardize = Standardize(_SCALE)
        with fetching(REPOSITORY):
            self.network = transformers.SiglipModel.from_pretrained(REPOSITORY).vision_model

    def forward(self, picture: torch.Tensor) -> torch.Tensor:
        """Take (count, 3, 224, 224), and return (count, 768)."""
        return functional.normalize(self.network(self.standardize(picture)).pooler_output)


def int8_graph() -> bytes:
    """Fetch the image encoder and convert it, with 7-bit weights. It is the same for any data."""
    module, size, frame = ImageEncoder(), _SCALE.size, read_image(PHOTOGRAPH)
    model = onnx.load_from_string(checked(converted(module, size), module, []))
    smooth(model, [resample(frame, full_frame_view(frame), np.empty((3, size, size), np.float32))])
    return finished(run_quantizer(model, [], reduce_range=True))


@torch.inference_mode()
def embed_sentences(sentences: Sequence[str], dtype: torch.dtype = torch.float32) -> Features:
    """Return (count, 768). A row times a picture's unit embedding is a logit."""
    with fetching(REPOSITORY):
        model = transformers.SiglipModel.from_pretrained(REPOSITORY, dtype=dtype).eval()
        tokenizer = transformers.AutoTokenizer.from_pretrained(REPOSITORY)
    tokens = tokenizer(
        list(sentences),
        padding="max_length",
        truncation=True,
        max_length=_SENTENCE_LENGTH,
        return_tensors="pt",
    )
    parts = [model.text_model(each).pooler_output for each in tokens.input_ids.split(16)]
    embeddings = functional.normalize(torch.cat(parts).float()) * model.logit_scale.float().exp()
    return np.asarray(embeddings.numpy())
