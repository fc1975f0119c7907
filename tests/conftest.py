import os

import pytest

from brainbench.files import cache_folder

# Compiled kernels outlive a test; downloads do not.
os.environ.setdefault("NUMBA_CACHE_DIR", str(cache_folder() / "kernels"))


@pytest.fixture(autouse=True)
def no_network(monkeypatch, tmp_path_factory):
    """Every download goes to loopback, where nothing listens unless a test starts it."""
    home = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("BRAINBENCH_CACHE", str(home))
    monkeypatch.setenv("BRAINBENCH_OPENML_SERVER", "http://127.0.0.1:9/api/v1/xml")
    monkeypatch.setenv("BRAINBENCH_PINNED_MIRROR", "http://127.0.0.1:9")
