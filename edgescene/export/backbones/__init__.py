"""Networks for `--features`, each as an ONNX graph from RGB in 0..255 to features."""
