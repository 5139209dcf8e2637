# mypy: disable-error-code="import-not-found, import-untyped"
"""Cuts down the base model's vocabulary and tokenizes the data."""

import argparse
import gzip
import json
import pickle
import random
from collections import Counter
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

from corpus import BASE_MODEL, SEED, Corpus, Document
from package_text import package_texts
from text import Pieces, Tokenizer, words

VOCABULARY = 60_000
# These hold a tenth of the rows. AgentDojo is a single group, and stays in training.
VALIDATION_GROUPS = {3, 13, 23, 33}


def choose_pieces(texts: list[str]) -> tuple[Pieces, list[int]]:
    """The pieces that the data uses, then the base model's commonest, with their old ids."""
    file = Path(hf_hub_download(BASE_MODEL, "tokenizer.json"))
    pieces = [(piece, score) for piece, score in json.loads(file.read_text())["model"]["vocab"]]
    model = Tokenizer(pieces).model
    used: Counter[int] = Counter()
    for word, count in Counter(word for text in texts for word in words(text)).items():
        for index in model.encode(word).ids:
            used[index] += count

    def worth(index: int) -> float:
        piece, score = pieces[index]
        if len(piece) == 1:
            return score + 2 + 6 * (used[index] > 0)
        return score + piece.lstrip("▁").isascii() * 0.3 + 1.2 * float(np.log1p(used[index] / 2))

    def reachable(piece: str) -> bool:
        return piece == "▁" or words(piece.lstrip("▁")) in ([piece], ["▁" + piece])

    usable = [index for index in range(4, len(pieces)) if reachable(pieces[index][0])]
    kept = [0, 1, 2, 3, *sorted(sorted(usable, key=worth)[4 - VOCABULARY :])]
    return [(pieces[index][0], round(pieces[index][1], 2)) for index in kept], kept


def parts(text: str, spans: list[list[int]]) -> list[str]:
    """Clean and injected parts by turns. Spans count UTF-16 units."""
    units = text.encode("utf-16-le", "surrogatepass")
    cuts = [0, *(2 * edge for span in sorted(spans) for edge in span), len(units)]
    return [units[a:b].decode("utf-16-le", "replace") for a, b in zip(cuts, cuts[1:], strict=False)]


def add_texts(corpus: Corpus, texts: list[tuple[str, list[str], int]], work: Path) -> None:
    """Each text is its source, its parts and its group. Saves the corpus."""
    tokenize = Tokenizer(corpus.pieces)
    for source, split, group in texts:
        ids = [tokenize(part) for part in split]
        labels = [np.full(len(part), index % 2, np.int8) for index, part in enumerate(ids)]
        held_out = group in VALIDATION_GROUPS and source != "agentdojo"
        document = Document(source, split, np.concatenate(ids), np.concatenate(labels))
        if len(document.ids):
            (corpus.validation if held_out else corpus.train).append(document)

    work.mkdir(parents=True, exist_ok=True)
    (work / "corpus.pickle").write_bytes(pickle.dumps(corpus))
    for name, documents in ("train", corpus.train), ("validation", corpus.validation):
        print(name, sum(len(d.ids) for d in documents), Counter(d.source for d in documents))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds train.jsonl.gz")
    parser.add_argument("work", type=Path, help="a folder for intermediate files")
    parser.add_argument("packages", type=Path, nargs="+", help="folders of installed packages")
    args = parser.parse_args()

    with gzip.open(args.data / "train.jsonl.gz") as file:
        rows = [json.loads(line) for line in file]
    groups = sorted({row["group"] for row in rows})
    texts = [(r["source"], parts(r["text"], r["spans"]), groups.index(r["group"])) for r in rows]
    extra = [(k, [t], g) for k, t, g in package_texts(args.packages, random.Random(SEED))]

    pieces, base_ids = choose_pieces([" ".join(split) for _, split, _ in texts[::4] + extra])
    add_texts(Corpus(pieces, base_ids, [], []), texts + extra, args.work)


if __name__ == "__main__":
    main()
