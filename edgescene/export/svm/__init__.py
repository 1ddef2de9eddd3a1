"""The classifier: fitting, calibration, `unknown` and cross-validation."""
