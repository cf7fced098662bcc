import gzip
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ink.errors import located
from ink.formats import jsonl
from ink.formats.trees import intact, open_tree
from ink.sample import Sample


def read(path: Path | str) -> Iterator[Sample]:
    trials: Counter[object] = Counter()
    with open_tree(Path(path)) as tree:
        for name in sorted(tree.sizes):
            with intact(name), tree.open(name) as file:
                for number, line in enumerate(gzip.open(file) if name.endswith(".gz") else file, 1):
                    if line.strip():
                        with located(f"{name}: line {number}"):
                            found = {"writer": "", "text": ""} | jsonl.read(line)
                            key = found["writer"], found["text"], found.get("forged", False)
                            trials[key] = found.setdefault("trial", trials[key] + 1)
                            sample = Sample(**found)
                        yield sample
