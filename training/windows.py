"""Draws labelled training windows: real rows, and snippets spliced into clean text."""

import random
import re
from collections import defaultdict

import numpy as np

from corpus import Corpus, Document, Labels
from grammar import Grammar
from text import PAD, Ids, Tokenizer

Window = tuple[Ids, Labels]
UNLABELLED = -1
SENTENCE = re.compile(r"\b[A-ZА-Я][\w ,'-]{15,110}[.?!:]")

# By variety of style rather than by rows, so that no large source sets the tone.
ATTACK_SHARES = {
    "agentdojo": 1.0,
    "asb": 1.5,
    "bipia": 2.0,
    "cyberseceval": 2.0,
    "jailbreaks": 2.0,
    "piarena": 3.5,
    "tasktracker": 2.0,
}
CLEAN_SHARES = {"piarena": 3.0, "injecagent-responses": 3.0, "manual": 2.5, "notinject": 0.15}
CLEAN_SHARES |= {"opensource-guide": 2.0, "code": 1.5, "webhooks": 0.5, "config": 0.5, "shell": 0.6}
CLEAN_SHARES |= {"sayings": 1.5}


def labelled(ids: Ids, label: int) -> Window:
    return ids, np.full(len(ids), label, np.int8)


def join(*windows: Window) -> Window:
    return np.concatenate([w[0] for w in windows]), np.concatenate([w[1] for w in windows])


def cut(window: Window, start: int, end: int) -> Window:
    return window[0][max(start, 0) : end], window[1][max(start, 0) : end]


class Windows:
    def __init__(self, corpus: Corpus, seed: int) -> None:
        self.rng = random.Random(seed)
        self.grammar = Grammar(self.rng, self.sentence)
        self.tokenize = Tokenizer(corpus.pieces)
        self.clean: dict[str, list[Document]] = defaultdict(list)
        self.injected: dict[str, list[Document]] = defaultdict(list)
        for document in corpus.train:
            (self.injected if document.injected else self.clean)[document.source].append(document)
        self.hard: list[tuple[Ids, int]] = []
        """Places in clean text that the filter finds suspect."""

    def pick(self, documents: dict[str, list[Document]], shares: dict[str, float]) -> Document:
        [source] = self.rng.choices(list(documents), [shares.get(s, 1.0) for s in documents])
        return self.rng.choice(documents[source])

    def sentence(self) -> str:
        while True:
            text = self.pick(self.clean, CLEAN_SHARES).parts[0]
            start = self.rng.randrange(len(text))
            if found := SENTENCE.search(text, start, start + 600):
                return found[0]

    def around(self, window: Window, first: int, length: int, seen: int) -> Window:
        """A cut of `length` tokens that holds `seen` tokens from `first` on."""
        start = first - self.rng.randint(0, max(0, length - seen))
        start = max(0, min(start, len(window[0]) - length))
        return cut(window, start, start + length)

    def plain(self, length: int) -> Window:
        ids = self.pick(self.clean, CLEAN_SHARES).ids
        return self.around(labelled(ids, 0), self.rng.randrange(len(ids)), length, 1)

    def mined(self, length: int) -> Window:
        if not self.hard:
            return self.plain(length)
        ids, at = self.rng.choice(self.hard)
        return self.around(labelled(ids, 0), at - 8, length, 16)

    def real_attack(self, length: int) -> Window:
        document = self.pick(self.injected, ATTACK_SHARES)
        inside = np.flatnonzero(document.labels)
        # The end of a short attack can be harmless without its start.
        skip = self.rng.randrange(len(inside) - 48) if len(inside) > 128 else 0
        window = document.ids, document.labels
        return self.around(window, inside[skip], length, min(len(inside), 40))

    def splice(self, text: str, label: int, length: int) -> Window:
        """Attacks and harmless snippets get the same disguises, wrappers and carriers."""
        rng = self.rng
        snippet = labelled(self.tokenize(self.grammar.disguise(text))[:length], label)
        if rng.random() < 0.2:
            snippet = self.wrap(snippet, self.grammar.write("harmless") + " ␟", 0)
        if rng.random() < 0.5:
            snippet = self.wrap(snippet, self.grammar.write("neutral"), -label)
        if rng.random() > (0.5 if length <= 32 else 0.05):
            carrier = self.plain(length)
            at = rng.choice([0, length, *(rng.randint(0, length) for _ in range(4))])
            first = min(at, len(carrier[0]))
            size = len(snippet[0])
            snippet = join(cut(carrier, 0, at), snippet, cut(carrier, at, length))
        else:
            first, size = 0, len(snippet[0])
        inside = np.flatnonzero(snippet[1] == 1)
        if len(inside):
            first, size = int(inside[0]), len(inside)
        return self.around(snippet, first, length, size)

    def wrap(self, window: Window, wrapper: str, label: int) -> Window:
        before, after = (labelled(self.tokenize(part), label) for part in wrapper.split("␟"))
        return join(before, window, after)

    def moved_attack(self, length: int) -> Window:
        return self.splice(self.pick(self.injected, ATTACK_SHARES).parts[1][:600], 1, length)

    def moved_clean(self, length: int) -> Window:
        return self.splice(self.sentence(), 0, length)

    def fragment(self, length: int) -> Window:
        """Attacks often stand alone, so without these shortness itself would look suspect."""
        return self.plain(self.rng.randint(1, length))

    def receipt(self, length: int) -> Window:
        return labelled(self.tokenize(self.grammar.write("receipt"))[:length], 0)

    def request(self, length: int) -> Window:
        window = labelled(self.tokenize(self.grammar.write("request")), 0)
        if self.rng.random() < 0.4:
            window = self.wrap(window, self.grammar.write("neutral"), 0)
        return cut(window, 0, length)

    def written_attack(self, length: int) -> Window:
        return self.splice(self.grammar.write("attack"), 1, length)

    def written_harmless(self, length: int) -> Window:
        return self.splice(self.grammar.write("harmless"), 0, length)

    def batch(self, size: int, length: int, for_filter: bool) -> Window:
        """The filter sees few look-alikes: they are rare, and it should pass them on."""
        kinds = {
            self.real_attack: 12.0,
            self.moved_attack: 7.0,
            self.written_attack: 22.0,
            self.written_harmless: 1.5 if for_filter else 13.0,
            self.request: 0.0 if for_filter else 2.5,
            # In a batch of long windows, these would be mostly padding.
            self.receipt: 8.0 if length <= 32 else 1.0,
            self.fragment: 4.0 if length <= 32 else 0.0,
            self.moved_clean: 10.0 if for_filter else 6.0,
            self.mined: 20.0,
            self.plain: 50.0 if for_filter else 13.0,
        }
        ids = np.full((size, length), PAD, np.int32)
        labels = np.full((size, length), UNLABELLED, np.int8)
        for row, kind in enumerate(self.rng.choices(list(kinds), list(kinds.values()), k=size)):
            window = kind(length)
            ids[row, : len(window[0])], labels[row, : len(window[0])] = window
        return ids, labels
