import pytest


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    """Where the builds of users' cores go."""
    folder = tmp_path_factory.mktemp("a cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        yield folder / "aesbench/fpga"
