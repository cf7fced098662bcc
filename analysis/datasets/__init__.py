"""Importing into a study and exporting from it."""
