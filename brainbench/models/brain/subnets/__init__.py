"""What a mesh stores, and the kernels that search it."""
