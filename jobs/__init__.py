"""Durable background jobs: the row is the truth, the broker only a hint."""
