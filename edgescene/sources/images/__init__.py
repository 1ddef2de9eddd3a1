"""Still pictures from files."""
