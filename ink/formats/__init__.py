"""Data sets as files: AHWDB, DAD, InkML and JSON Lines, alone or in a folder or zip."""

from ink.formats.reading import read

__all__ = ["read"]
