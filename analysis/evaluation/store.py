"""A run's working data, in its job's folder: open to every worker, and deleted with the job."""

import os
import pickle
import shutil
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage

from jobs.running import Running


class JobStore:
    """Values wait in the attempt's scratch folder until `share`, so a killed or cancelled attempt
    leaves nothing behind. They are pickles, which only this run's own jobs write and read."""

    def __init__(self, running: Running) -> None:
        self._running = running
        self._waiting = running.scratch / "store"
        self._waiting.mkdir(exist_ok=True)
        self._loaded: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._loaded:
            self._loaded[name] = self.read(name)
        return self._loaded[name]

    def read(self, name: str) -> Any:
        """Without keeping it in memory."""
        with default_storage.open(f"{self._running.job.folder}/{name}") as file:
            return pickle.load(file)

    def __setitem__(self, name: str, value: Any) -> None:
        with (self._waiting / name).open("wb") as file:
            pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)

    def share(self) -> None:
        move_in(self._running, self._waiting, self._running.job.folder)


def move_in(running: Running, source: Path, folder: str) -> None:
    """Move a local folder's files into a folder of storage, each whole, while the claim holds."""
    files = [path for path in source.rglob("*") if path.is_file()]
    for path in files:
        with path.open("rb+") as file:
            os.fsync(file.fileno())
    with running.holding():
        for path in files:
            target = Path(default_storage.path(folder), path.relative_to(source))
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, target)
