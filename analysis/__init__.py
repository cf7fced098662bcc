"""What researchers do with samples: browse, import, export and evaluate."""
