"""One module for each comparison. Its docstring states the method, and --help prints it."""
