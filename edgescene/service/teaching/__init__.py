"""What the page does with `--teach`: keeping pictures, and training a model from them."""
