"""Results as a table, JSON Lines or CSV."""
