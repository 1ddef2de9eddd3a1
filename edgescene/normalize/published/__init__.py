"""The thesis's normalizers, and the earlier ones that it compares them with."""
