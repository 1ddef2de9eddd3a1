"""`edgescene run` as a service: its settings, and the outputs that feed other programs."""
