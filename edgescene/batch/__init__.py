"""Many files: side by side, on one machine or a cluster, and resumable."""
