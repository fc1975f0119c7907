from tests.data.loopback import server  # noqa: F401 (a fixture)
