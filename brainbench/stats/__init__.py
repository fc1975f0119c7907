"""Statistical tests. Arrays go in and frozen records come out; nothing here prints or plots.

Distributions come from `scipy.special`: `scipy.stats` wraps the same functions, and takes longer
to import than a report's tests take to run. It is reached through `import scipy`, which loads
it on first use, so a process that only reads the records does without it.
"""
