"""One module a suite. Its `run(bench)` yields Markdown."""
