"""Samples set aside on disk, for work that must see them all before it writes the first."""

import pickle
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import Self

from ink.sample import Sample


class Spool:
    """The file has no name, so nobody else can write to it and no crash leaves it behind."""

    def __init__(self, folder: Path | None = None) -> None:
        self._file = TemporaryFile(dir=folder)  # noqa: SIM115
        self._count = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Sample]:
        self._file.seek(0)
        for _ in range(self._count):
            yield pickle.load(self._file)

    def add(self, sample: Sample) -> None:
        pickle.dump(sample, self._file, pickle.HIGHEST_PROTOCOL)
        self._count += 1
