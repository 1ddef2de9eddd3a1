"""Labels that are given by name, and need no pictures."""
