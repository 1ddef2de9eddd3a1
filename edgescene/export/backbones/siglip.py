"""SigLIP, which puts pictures and sentences into one space."""

from collections.abc import Sequence

import numpy as np
import torch
import transformers
from torch.nn import functional

from edgescene.core.arrays import Features
from edgescene.export.backbones.hub import fetching

REPOSITORY = "google/siglip-base-patch16-224"
_SENTENCE_LENGTH = 64  # it was trained with this padding, and needs it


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
