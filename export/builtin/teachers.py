"""The two large networks that the built-in one imitates: SigLIP and DINOv2."""

import torch
import transformers
from torch import nn
from torch.nn import functional

from edgescene.export.backbones.siglip import REPOSITORY as SIGLIP
from edgescene.export.recipe import InputNormalization

DINO = "facebook/dinov2-small"
SIZE = 224
_DINO_SIZE = 168  # 12x12 patches, which is as much detail as the student sees


def fastest_float() -> torch.dtype:
    """bfloat16 is four times as fast where the processor has it, and far slower elsewhere."""
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


class Teachers:
    """Both take float pictures of shape (count, 3, 224, 224) in 0..255."""

    def __init__(self, merged_tokens: int) -> None:
        self._dtype, self._merged = fastest_float(), merged_tokens
        siglip = transformers.SiglipModel.from_pretrained(SIGLIP, dtype=self._dtype)
        self._siglip = siglip.vision_model.eval()
        self._dino = transformers.AutoModel.from_pretrained(DINO, dtype=self._dtype).eval()

    @torch.inference_mode()
    def siglip(self, pictures: torch.Tensor) -> torch.Tensor:
        """Return unit embeddings (count, 768). Each layer merges its most alike tokens."""
        tokens = self._siglip.embeddings((pictures / 127.5 - 1).to(self._dtype)).contiguous()
        sizes = torch.ones(*tokens.shape[:2], 1)
        for layer in self._siglip.encoder.layers:
            attended, keys = _attend(layer.self_attn, layer.layer_norm1(tokens), sizes)
            tokens, sizes = _merge_tokens(tokens + attended, sizes, keys, self._merged)
            hidden = functional.gelu(layer.mlp.fc1(layer.layer_norm2(tokens)))
            tokens = tokens + layer.mlp.fc2(hidden)
        head, tokens = self._siglip.head, self._siglip.post_layernorm(tokens)
        bias = sizes.log().mT.repeat_interleave(head.attention.num_heads, 0).to(self._dtype)
        probe = head.probe.expand(len(tokens), -1, -1)
        pooled = head.attention(probe, tokens, tokens, attn_mask=bias)[0][:, 0]
        return functional.normalize((pooled + head.mlp(head.layernorm(pooled))).float())

    @torch.inference_mode()
    def dino(self, pictures: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Return class tokens (count, 384) and maps of patch tokens (count, 384, 6, 6)."""
        small = functional.interpolate(pictures, _DINO_SIZE, mode="bilinear", antialias=True)
        mean, std = torch.tensor([InputNormalization.mean, InputNormalization.deviation])[
            ..., None, None
        ]
        hidden = self._dino(((small / 255 - mean) / std).to(self._dtype)).last_hidden_state.float()
        patches = hidden[:, 1:].mT.unflatten(2, (_DINO_SIZE // 14, -1))
        return hidden[:, 0], functional.avg_pool2d(patches, 2)


def _attend(
    attention: nn.Module, tokens: torch.Tensor, sizes: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """Self-attention in which a merged token counts as many times as it has patches."""
    queries, keys, values = (
        attention.get_submodule(name)(tokens).unflatten(2, (-1, 64)).transpose(1, 2)
        for name in ("q_proj", "k_proj", "v_proj")
    )
    bias = sizes.log().mT[:, None].to(tokens.dtype)
    weights = ((queries / 8) @ keys.mT + bias).softmax(3)
    mixed = (weights @ values).transpose(1, 2).flatten(2)
    return attention.get_submodule("out_proj")(mixed), keys.mean(1)


def _merge_tokens(
    tokens: torch.Tensor, sizes: torch.Tensor, keys: torch.Tensor, count: int
) -> tuple[torch.Tensor, torch.Tensor]:
    """Average `count` even tokens into their nearest odd ones (Bolya et al., 2023)."""
    keys = functional.normalize(keys.float(), dim=2)
    similarity, partner = (keys[:, ::2] @ keys[:, 1::2].mT).max(2)
    order = similarity.argsort(dim=1, descending=True)
    rows = torch.arange(len(tokens))[:, None]
    leaving, staying = 2 * order[:, :count], 2 * order[:, count:]
    joined = 2 * partner[rows, order[:, :count]] + 1
    kept = torch.cat([staying, torch.arange(1, tokens.shape[1], 2).expand(len(tokens), -1)], 1)
    totals = sizes.index_put((rows, joined), sizes[rows, leaving], accumulate=True)
    share = (sizes[rows, leaving] / totals[rows, joined]).to(tokens.dtype)
    pull = share * (tokens[rows, leaving] - tokens[rows, joined])
    return tokens.index_put_((rows, joined), pull, accumulate=True)[rows, kept], totals[rows, kept]
