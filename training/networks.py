# mypy: disable-error-code="import-not-found, import-untyped"
"""The two networks. Both read one frozen 4-bit embedding table and give a logit per token."""

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from corpus import BASE_MODEL
from text import END, PAD, START

WIDTH, HEADS, LAYERS, POSITIONS = 384, 12, 6, 130
FILTER_WIDTH, DILATIONS = 64, (1, 2, 4, 8, 16)
SMOOTHING = 7


def base_weights() -> dict[str, Tensor]:
    return load_file(hf_hub_download(BASE_MODEL, "model.safetensors"))


class Embeddings:
    def __init__(self, base: dict[str, Tensor], base_ids: list[int]) -> None:
        table = base["embeddings.word_embeddings.weight"][base_ids]
        self.mean = table.mean(0)
        table = table - self.mean
        # The step that loses least when a normal distribution is cut into 16 levels.
        self.scales = table.std(1, keepdim=True) * 0.335
        self.codes = (table / self.scales + 7.5).round().clamp(0, 15).to(torch.uint8)
        self.table = (self.codes - 7.5) * self.scales


class Filter(nn.Module):
    """Dilated convolutions, cheap enough to read every token."""

    def __init__(self, embeddings: Embeddings) -> None:
        super().__init__()
        self.table = embeddings.table
        self.gain = 1 / float(self.table.std())
        self.project = nn.Linear(WIDTH, FILTER_WIDTH)
        self.convolutions = nn.ModuleList(
            nn.Linear(3 * FILTER_WIDTH, FILTER_WIDTH) for _ in DILATIONS
        )
        self.head = nn.Linear(FILTER_WIDTH, 1)

    def forward(self, ids: Tensor) -> Tensor:
        real = (ids != PAD).unsqueeze(-1)
        x = self.project(functional.embedding(ids, self.table)) * self.gain * real
        for step, convolution in zip(DILATIONS, self.convolutions, strict=True):
            wide = functional.pad(x, (0, 0, step, step))
            taps = torch.cat([wide[:, : -2 * step], x, wide[:, 2 * step :]], -1)
            x = x + convolution(taps).relu() * real
        return self.head(x).squeeze(-1).float()


class Layer(nn.Module):
    def __init__(self, base: dict[str, Tensor], index: int) -> None:
        super().__init__()
        self.qkv = nn.Linear(WIDTH, 3 * WIDTH)
        self.merge = nn.Linear(WIDTH, WIDTH)
        self.norm1 = nn.LayerNorm(WIDTH)
        self.up = nn.Linear(WIDTH, 4 * WIDTH)
        self.down = nn.Linear(4 * WIDTH, WIDTH)
        self.norm2 = nn.LayerNorm(WIDTH)
        origins = {
            "qkv": [f"attention.self.{part}" for part in ("query", "key", "value")],
            "merge": ["attention.output.dense"],
            "norm1": ["attention.output.LayerNorm"],
            "up": ["intermediate.dense"],
            "down": ["output.dense"],
            "norm2": ["output.LayerNorm"],
        }
        self.load_state_dict(
            {
                f"{name}.{kind}": torch.cat(
                    [base[f"encoder.layer.{index}.{o}.{kind}"] for o in old]
                )
                for name, old in origins.items()
                for kind in ("weight", "bias")
            }
        )

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        q, k, v = self.qkv(x).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        weights = (q @ k.transpose(-1, -2) * (WIDTH // HEADS) ** -0.5 + mask).softmax(-1)
        x = self.norm1(x + self.merge((weights @ v).transpose(1, 2).flatten(2)))
        return self.norm2(x + self.down(functional.gelu(self.up(x))))


class Encoder(nn.Module):
    """The lower layers of the base model, for the windows that the filter passes."""

    def __init__(self, embeddings: Embeddings, base: dict[str, Tensor]) -> None:
        super().__init__()
        self.table = embeddings.table
        self.positions = nn.Parameter(
            base["embeddings.position_embeddings.weight"][:POSITIONS]
            + base["embeddings.token_type_embeddings.weight"][0]
            + embeddings.mean
        )
        self.norm = nn.LayerNorm(WIDTH)
        self.norm.load_state_dict(
            {kind: base[f"embeddings.LayerNorm.{kind}"] for kind in ("weight", "bias")}
        )
        self.layers = nn.ModuleList(Layer(base, index) for index in range(LAYERS))
        self.head = nn.Linear(WIDTH, 1)

    def forward(self, ids: Tensor) -> Tensor:
        ids = functional.pad(functional.pad(ids, (1, 0), value=START), (0, 1), value=PAD)
        ids[torch.arange(len(ids)), (ids != PAD).sum(1)] = END
        x = self.norm(functional.embedding(ids, self.table) + self.positions[: ids.shape[1]])
        if torch.is_autocast_enabled("cpu"):
            x = x.bfloat16()
        mask = ((ids == PAD) * -1e4)[:, None, None].to(x.dtype)
        for layer in self.layers:
            x = layer(x, mask)
        return self.head(x)[:, 1:-1, 0].float()


def smooth(logits: Tensor, ids: Tensor) -> Tensor:
    """A moving average over the real tokens, so that one odd token raises no alarm."""
    real = (ids != PAD).float()
    total, count = functional.avg_pool1d(
        torch.stack([logits * real, real]), SMOOTHING, 1, SMOOTHING // 2
    )
    return (total / count.clamp(min=1e-3)).masked_fill(ids == PAD, -30)
