# mypy: disable-error-code="import-not-found, import-untyped"
"""Trains the filter or the encoder. Each run starts from the last one's weights, if any."""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim import swa_utils

from corpus import SEED, load_corpus
from networks import Embeddings, Encoder, Filter, base_weights, smooth
from text import PAD, UNKNOWN, Ids
from windows import Windows

LENGTHS = (24, 32, 48, 64, 64, 64, 80, 96)
MINED_PER_SOURCE = 0.12


def mine(network: nn.Module, windows: Windows) -> list[tuple[Ids, int]]:
    """The clean places that score highest, each wording once, from every source."""
    found: list[tuple[Ids, int]] = []
    for documents in windows.clean.values():
        peaks: dict[bytes, tuple[float, Ids, int]] = {}
        for document in documents:
            ids = torch.from_numpy(document.ids).long()[None]
            with torch.no_grad():
                logits = smooth(network(ids), ids)[0].numpy()
            for start in range(0, len(logits), 64):
                at = start + int(logits[start : start + 64].argmax())
                wording = document.ids[max(0, at - 2) : at + 3].tobytes()
                peaks[wording] = float(logits[at]), document.ids, at
        ranked = sorted(peaks.values(), key=lambda peak: -peak[0])
        found += [(ids, at) for _, ids, at in ranked[: int(len(ranked) * MINED_PER_SOURCE)]]
    return found


def neighbours(table: Tensor) -> Tensor:
    """For each token, the nearest others: mostly inflections, synonyms and translations."""
    unit = functional.normalize(table).bfloat16()
    return torch.cat([(rows @ unit.T).topk(9).indices[:, 1:] for rows in unit.split(1000)])


def blur(ids: Tensor, near: Tensor) -> Tensor:
    """Hides and swaps words, so that the networks cannot learn phrases by heart."""
    real = ids != PAD
    rate = (torch.rand(len(ids), 1) - 0.6).clamp(min=0)
    swaps = near[ids, torch.randint(near.shape[1], ids.shape)]
    ids = torch.where(real & (torch.rand(ids.shape) < rate), swaps, ids)
    return ids.masked_fill(real & (torch.rand(ids.shape) < 0.04), UNKNOWN)


def loss_of(logits: Tensor, ids: Tensor, labels: Tensor) -> Tensor:
    """Per token, for spans; and at the worst token on each side, as a scan scores a text."""
    entropy = functional.binary_cross_entropy_with_logits
    known = labels >= 0
    loss = entropy(logits[known], labels[known] * 0.98 + 0.002)
    injected = (labels == 1).any(1)
    worst = smooth(logits, ids).masked_fill(injected[:, None] & (labels != 1), -30).amax(1)
    return loss + 0.5 * entropy(worst, injected * 0.98 + 0.002)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder that prepare.py wrote")
    parser.add_argument("network", choices=["filter", "encoder"])
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--rate", type=float, required=True)
    parser.add_argument("--seed", type=int, default=SEED)
    args = parser.parse_args()
    torch.manual_seed(args.seed)

    corpus, base = load_corpus(args.work), base_weights()
    embeddings = Embeddings(base, corpus.base_ids)
    networks: dict[str, nn.Module] = {
        "filter": Filter(embeddings),
        "encoder": Encoder(embeddings, base),
    }
    del base
    windows = Windows(corpus, args.seed)
    for name, network in networks.items():
        if (file := args.work / f"{name}.pt").exists():
            network.load_state_dict(torch.load(file))
    if (args.work / "filter.pt").exists():
        windows.hard = mine(networks["filter"], windows)

    if not (file := args.work / "neighbours.pt").exists():
        torch.save(neighbours(embeddings.table), file)
    network, near = networks[args.network], torch.load(file)
    for_filter = args.network == "filter"
    tokens = 8192 if for_filter else 2048
    average = swa_utils.AveragedModel(network, multi_avg_fn=swa_utils.get_ema_multi_avg_fn(0.98))
    optimizer = torch.optim.AdamW(network.parameters(), args.rate, weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 80, 1.02 - step / args.steps)
    )
    began, losses = time.monotonic(), []
    for step in range(1, args.steps + 1):
        length = windows.rng.choice(LENGTHS)
        ids, labels = (
            torch.from_numpy(a) for a in windows.batch(tokens // length, length, for_filter)
        )
        ids = blur(ids.long(), near)
        with torch.autocast("cpu"):
            logits = network(ids)
        loss = loss_of(logits, ids, labels)
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
        if step % 10 == 0:
            average.update_parameters(network)
        if step % 100 == 0:
            print(step, f"{np.mean(losses[-100:]):.4f} {time.monotonic() - began:.0f}s", flush=True)
        if step % 250 == 0 or step == args.steps:
            torch.save(average.module.state_dict(), args.work / f"{args.network}.pt")


if __name__ == "__main__":
    main()
