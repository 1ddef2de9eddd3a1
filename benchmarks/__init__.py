"""edgescene against its alternatives, timed in one run. See docs/benchmarks.md."""
