"""Network cameras: streams, snapshots, logins and certificates."""
