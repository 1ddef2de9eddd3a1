"""What DINOv2 sees in each training picture, computed once and kept on disk."""

from pathlib import Path

import numpy as np
import torch
import transformers
from joblib import Parallel, delayed
from PIL import Image
from torch.nn import functional

from edgescene.atomic import replacing
from edgescene.export.recipe import InputScale

TEACHER = "facebook/dinov2-small"
MEAN, DEVIATION = InputScale.mean, InputScale.deviation
_SHARD = 240
_BATCH = 4


def read_pictures(files: list[Path]) -> torch.Tensor:
    """The 224x224 pictures as uint8 of shape (count, 3, 224, 224)."""
    pixels = np.stack([np.asarray(Image.open(file).convert("RGB")) for file in files])
    return torch.from_numpy(pixels).permute(0, 3, 1, 2)


def standardize(pictures: torch.Tensor, gain: torch.Tensor | float = 1.0) -> torch.Tensor:
    """Pictures in 0..255 to the ImageNet scale that teacher and student both expect."""
    mean, deviation = (torch.tensor(each).view(1, 3, 1, 1) for each in (MEAN, DEVIATION))
    return pictures * (gain / (255 * deviation)) - mean / deviation


def targets(files: list[Path], cache: Path, jobs: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Class tokens (count, 384) and maps of patch tokens (count, 384, 8, 8), in float16."""
    cache.mkdir(parents=True, exist_ok=True)
    shards = {
        cache / f"{start:06}.pt": files[start : start + _SHARD]
        for start in range(0, len(files), _SHARD)
    }
    Parallel(jobs, verbose=10)(
        delayed(_write_shard)(part, path) for path, part in shards.items() if not path.exists()
    )
    tokens, maps = zip(*(torch.load(path) for path in shards), strict=True)
    return torch.cat(tokens), torch.cat(maps)


@torch.inference_mode()
def _write_shard(files: list[Path], path: Path) -> None:
    teacher = transformers.AutoModel.from_pretrained(TEACHER).eval()
    batches = read_pictures(files).split(_BATCH)
    hidden = torch.cat([teacher(standardize(batch)).last_hidden_state for batch in batches])
    patches = hidden[:, 1:].transpose(1, 2).unflatten(2, (16, 16))
    with replacing(path) as draft:
        torch.save((hidden[:, 0].half(), functional.avg_pool2d(patches, 2).half()), draft)
