"""Kernels that only other kernels call. They are quicker to compile, and to call.

They keep no reference counts, so they must neither allocate nor return an array.
"""

from brainbench.compiled.jit import kernel

inner = kernel(_nrt=False, no_cpython_wrapper=True)
inlined = kernel(_nrt=False, no_cpython_wrapper=True, forceinline=True)
