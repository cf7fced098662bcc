"""Files that jobs store."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage


def save_whole(name: str, content: IO[bytes]) -> str:
    """Store a file and return its name, which is safe to record: the file is whole, on disk."""
    stored = default_storage.save(name, content if isinstance(content, File) else File(content))
    with Path(default_storage.path(stored)).open("rb+") as file:
        os.fsync(file.fileno())
    return stored


def delete_tree(folder: str) -> None:
    """Delete a folder of storage, with any half-written files that a killed job left in it."""
    with suppress(FileNotFoundError):
        shutil.rmtree(default_storage.path(folder))
