"""Random tensor programs against a float64 reference; see docs/testing.md."""
