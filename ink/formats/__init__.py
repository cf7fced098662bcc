"""Data sets as files: AHWDB, DAD, InkML and JSON Lines, alone or in a folder or zip."""

from ink.formats.reading import Reader, read
from ink.formats.writing import write

__all__ = ["Reader", "read", "write"]
