"""Kernels: plain loops over arrays, and how numba compiles them."""
