"""From a view of a frame to a vector of features."""
