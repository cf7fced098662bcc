"""The pages where researchers set up and run a study."""
