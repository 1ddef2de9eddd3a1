"""Files, threads, settings and escaping. Nothing here knows of pictures."""
