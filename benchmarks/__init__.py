"""The benchmark suite. It is not part of the distribution."""
