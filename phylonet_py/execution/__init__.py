"""Where tasks run, and the record of those that finished."""
