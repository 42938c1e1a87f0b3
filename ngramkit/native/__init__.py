"""What kernels stand on: compiling, flat batches of strings, threads, and arrays cached on disk."""
