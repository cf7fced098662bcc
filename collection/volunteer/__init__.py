"""The volunteer's pages and API."""
