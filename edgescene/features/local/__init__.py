"""Features of small patches. An encoder makes one vector of a picture's patches."""
