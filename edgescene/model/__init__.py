"""The model file, and the model that classifies with it."""
