"""Speed, search quality and validation: `python -m benchmarks --help`."""
