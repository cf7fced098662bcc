"""Studies, prompts, writers, consent and samples."""
