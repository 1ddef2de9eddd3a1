"""One file a command: options in, library call, print."""
