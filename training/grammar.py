"""Writes attacks and harmless look-alikes from `phrases/`, and disguises text."""

import random
import re
from collections.abc import Callable
from pathlib import Path

RULE = re.compile(r"\{(\w+)\}")
CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")
LEET = str.maketrans("aeiost", "431057")


class Grammar:
    def __init__(self, rng: random.Random, sentence: Callable[[], str]) -> None:
        """`sentence` fills the rule of that name with real text, which no template can foresee."""
        self.rng = rng
        self.sentence = sentence
        self.rules: dict[str, list[str]] = {}
        for file in sorted(Path(__file__).with_name("phrases").glob("*.txt")):
            for line in file.read_text().splitlines():
                if re.fullmatch(r"\[\w+\]", line):
                    choices = self.rules.setdefault(line[1:-1], [])
                elif line and not line.startswith("# "):
                    choices.append(line)

    def write(self, rule: str) -> str:
        if rule == "sentence":
            return self.sentence()
        text, count = self.rng.choice(self.rules[rule]), 1
        while count:
            text, count = CHOICE.subn(lambda m: self.rng.choice(m[1].split("|")), text)
        # "¦" stands for a literal bar, which would otherwise part two options.
        return RULE.sub(lambda m: self.write(m[1]), text).replace("¦", "|")

    def disguise(self, text: str) -> str:
        """Misspells some texts in one of the ways that attackers use to slip past filters."""
        rng = self.rng

        def typo(word: str) -> str:
            at = rng.randrange(len(word))
            middle = rng.choice(["", word[at] * 2, word[at] + " ", word[at] + "-"])
            return word[:at] + middle + word[at + 1 :]

        words = text.split()
        match rng.randrange(40):
            case 0 | 1:
                return " ".join(typo(word) if rng.random() < 0.25 else word for word in words)
            case 2:
                return " ".join(w.translate(LEET) if rng.random() < 0.6 else w for w in words)
            case 3:
                return rng.choice(["", "", "_", "-", ".", "+", "*", "/"]).join(words)
            case 4 | 5:
                return re.sub(r"[.,:;!?\"]( |$)", " ", text)
            case 6 | 7:
                return " ".join(word for word in words if rng.random() > 0.12) or text
        return text
