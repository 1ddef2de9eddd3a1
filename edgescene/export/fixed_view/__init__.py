"""Fixed cameras: noticing that all pictures share one view, and finding where the states differ."""
