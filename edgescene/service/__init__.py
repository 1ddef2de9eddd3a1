"""The outputs of `edgescene run` that feed other programs."""
