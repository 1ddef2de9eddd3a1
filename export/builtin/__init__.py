"""The training of the built-in model. See docs/model.md."""
