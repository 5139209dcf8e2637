"""Adds clean text that the networks have not seen, in which further runs find new mistakes."""

import argparse
import random
from pathlib import Path

from corpus import SEED, load_corpus
from package_text import package_texts
from prepare import add_texts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder that prepare.py wrote")
    parser.add_argument("packages", type=Path, nargs="+", help="folders of installed packages")
    args = parser.parse_args()

    # As sources of their own, these get their own share of the windows and of the mining.
    texts = [
        (f"more-{kind}", [text], group)
        for kind, text, group in package_texts(args.packages, random.Random(SEED))
        if kind != "shell"
    ]
    add_texts(load_corpus(args.work), texts, args.work)


if __name__ == "__main__":
    main()
