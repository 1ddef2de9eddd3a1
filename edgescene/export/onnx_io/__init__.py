"""Writing ONNX graphs, and checking the written model."""
