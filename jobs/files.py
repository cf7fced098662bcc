"""Files that jobs store."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import QuerySet


def save_whole(name: str, content: IO[bytes]) -> str:
    """Store a file and return its name, which is safe to record: the file is whole, on disk."""
    stored = default_storage.save(name, content if isinstance(content, File) else File(content))
    sync(Path(default_storage.path(stored)))
    return stored


def sync(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def delete_tree(folder: str) -> None:
    """Delete a folder of storage, with any half-written files that a killed job left in it."""
    with suppress(FileNotFoundError):
        shutil.rmtree(default_storage.path(folder))


def delete_strays(root: str, rows: QuerySet[Any]) -> None:
    """Delete the folders under `root` that are not named by the key of one of `rows`."""
    # List before asking, so that one made in between is not taken for a stray.
    names = default_storage.listdir(root)[0] if default_storage.exists(root) else []
    for name in set(names) - set(map(str, rows.values_list("pk", flat=True))):
        delete_tree(f"{root}/{name}")
