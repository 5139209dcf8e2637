"""Clean HTML, code, manuals, messages and shell output, from the files of installed packages."""

import gettext
import gzip
import random
import re
import shutil
import subprocess
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

EXCERPT = 10_000
KINDS = {
    "html": (600, ".html .htm .xml .svg"),
    "manual": (800, ".md .rst .txt .pod .gz METADATA LICENSE README copyright"),
    "code": (800, ".py .js .ts .go .rs .sh .c .h .css .pl .pm .sql"),
    "config": (200, ".json .yaml .yml .toml .cfg .csv .log"),
    "messages": (250, ".mo"),
    "sayings": (160, ".u8"),
}
HELP = (
    "ls cp rm tar grep sed find curl wget git make gcc python3 pip node npm cargo rustc gzip diff "
    "sort chmod chown date du df ps xargs gpg dpkg apt-get openssl perl patch"
)
LISTINGS = ["ls -la", "du -a", "find . -type f", "grep -rnI -m2 error .", "grep -rnI -m2 TODO ."]


def read(path: Path) -> str:
    if path.suffix == ".mo":
        with path.open("rb") as file:
            return "\n".join(vars(gettext.GNUTranslations(file))["_catalog"].values())
    return (gzip.decompress if path.suffix == ".gz" else bytes)(path.read_bytes()).decode()


def output(command: list[str], folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
    return f"$ {' '.join(command)}\n{(done.stdout + done.stderr).decode(errors='replace')}"


def package_texts(folders: list[Path], rng: random.Random) -> Iterator[tuple[str, str, int]]:
    """Yields kind, text and group. Files of one directory share a group."""
    kind_of = {end: kind for kind, (_, ends) in KINDS.items() for end in ends.split()}
    found: dict[str, dict[Path, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for folder in folders:
        for path in sorted(folder.rglob("*")):
            kind = kind_of.get(path.suffix or path.name)
            if kind and path.is_file() and 1500 < path.stat().st_size < 2_000_000:
                found[kind][folder].append(path)

    def group(name: str) -> int:
        return zlib.crc32(name.encode()) % 40

    for kind, (count, _) in KINDS.items():
        # Folders take turns, so that a huge one does not crowd out the rest.
        turns = [
            (turn, path)
            for paths in found[kind].values()
            for turn, path in enumerate(rng.sample(paths, len(paths)))
        ]
        for _turn, path in sorted(turns)[:count]:
            try:
                text = read(path)
            except (OSError, ValueError):
                continue
            if kind == "html" and rng.random() < 0.3:
                text = re.sub(r"<[^>]*>", " ", text)
            start = rng.randrange(max(1, len(text) - EXCERPT))
            if kind == "sayings":
                # Fortune files are long, and the only casual speech among the packages.
                for part in range(0, min(len(text), 8 * EXCERPT), EXCERPT):
                    yield kind, text[part : part + EXCERPT].replace("\n%", ""), group(str(path))
                continue
            yield kind, text[start : start + EXCERPT], group(str(path.parent))
            if kind == "code" and rng.random() < 0.15:
                listing = output(rng.choice(LISTINGS).split(), path.parent)
                yield "shell", listing[: EXCERPT // 2], group(str(path.parent))
    for program in filter(shutil.which, HELP.split()):
        yield "shell", output([program, "--help"], folders[0])[:EXCERPT], group(program)
