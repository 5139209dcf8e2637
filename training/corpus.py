"""The tokenized data that the training steps share."""

import pickle
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from text import Ids, Pieces

SEED = 7
BASE_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

Labels = NDArray[np.int8]


@dataclass
class Document:
    source: str
    parts: list[str]
    """Clean and injected text by turns."""
    ids: Ids
    labels: Labels

    @property
    def injected(self) -> bool:
        return bool(self.labels.any())


@dataclass
class Corpus:
    pieces: Pieces
    base_ids: list[int]
    train: list[Document]
    validation: list[Document]


def load_corpus(work: Path) -> Corpus:
    corpus: Corpus = pickle.loads((work / "corpus.pickle").read_bytes())
    return corpus
