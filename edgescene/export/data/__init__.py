"""From labelled folders and tables to features."""
