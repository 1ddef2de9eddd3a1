"""Teaching new labels. Workstation only: it needs the `export` extra."""
