"""Benchmarks against peers from PyPI. Run `python -m benches --help`."""
