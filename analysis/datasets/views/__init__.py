"""The researcher's pages for statistics, imports and exports."""
