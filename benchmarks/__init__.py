"""Runs the workloads beside their peers; see docs/benchmarks.md."""
