"""What is worked out once and kept on disk: indexes and compiled kernels. All of it can be made again."""
