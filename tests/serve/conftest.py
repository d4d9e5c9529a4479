import shutil

import pytest

from tests.support.serving import serving


@pytest.fixture(scope="session")
def served(demo_outputs, tmp_path_factory):
    return shutil.copytree(demo_outputs, tmp_path_factory.mktemp("served") / "out")


@pytest.fixture(scope="session")
def server(served):
    flags = ["--allow-origin", "https://Editor.example.org:443/"]
    with serving(served, *flags) as server:
        yield server


@pytest.fixture(scope="session")
def dump_size(served):
    return (served / "dump.nt").read_bytes().count(b"\n")
