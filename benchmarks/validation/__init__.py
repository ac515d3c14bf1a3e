"""The results of Yu and Nakhleh (2015), repeated: `python -m benchmarks.validation --help`."""
