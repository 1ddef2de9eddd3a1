"""The descriptors that have no counterpart among the local features and encoders."""
