"""Tagging: the queue, annotations, review and agreement."""
