# mypy: disable-error-code="import-not-found, import-untyped"
"""Text to token ids. `src/scanner/tokenizer.ts` does the same, and a test compares the two."""

import html
import unicodedata

import numpy as np
import regex
import tokenizers
from numpy.typing import NDArray

Ids = NDArray[np.int32]
Pieces = list[tuple[str, float]]

START, PAD, END, UNKNOWN = range(4)

ESCAPE = regex.compile(r"\\+(?:u([0-9a-fA-F]{4})|([nrt])|)")
ENTITY = regex.compile(r"&(?:#\d{1,7}|#x[0-9a-fA-F]{1,6}|amp|lt|gt|quot|apos|nbsp);")
INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
CAMEL_CASE = regex.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
WORD = regex.compile(r"([\p{L}\p{M}\p{N}]{1,48})|([\p{P}\p{S}]{1,48})")


def words(text: str) -> list[str]:
    """Runs of letters and runs of symbols. Spacing, case and escapes make no difference."""
    text = ESCAPE.sub(lambda m: chr(int(m[1], 16)) if m[1] else " " if m[2] else "", text)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = ENTITY.sub(lambda m: html.unescape(m[0]), text)
    text = unicodedata.normalize("NFKC", INVISIBLE.sub("", text))
    text = CAMEL_CASE.sub(" ", text).lower()
    return ["▁" + letters if letters else symbols for letters, symbols in WORD.findall(text)]


class Tokenizer:
    def __init__(self, pieces: Pieces) -> None:
        self.model = tokenizers.Tokenizer(tokenizers.models.Unigram(pieces, UNKNOWN, False))
        self.known: dict[str, list[int]] = {}

    def __call__(self, text: str) -> Ids:
        found: list[int] = []
        for word in words(text):
            if word not in self.known:
                self.known[word] = self.model.encode(word).ids
            found += self.known[word]
        ids = np.array(found, np.int32)
        # A token is kept at most twice in a row, so a ruler cannot push words apart.
        keep = np.ones(len(ids), bool)
        keep[2:] = (ids[2:] != ids[1:-1]) | (ids[2:] != ids[:-2])
        return ids[keep]
