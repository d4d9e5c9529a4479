import pytest

from idol.cli.main import main
from tests.support.analysed import analyse_files


@pytest.fixture
def harvest(store, tmp_path):
    """Fills the store in `tmp_path`, which is then the `out` of a question."""
    return lambda files: analyse_files(store, tmp_path / "data", files)


@pytest.fixture
def idol(tmp_path, capsys):
    """Runs a command in this process; gives its status, and all that it printed."""

    def run(*words):
        status = main([*map(str, words), "--out", str(tmp_path)])
        return status, "".join(capsys.readouterr())

    return run
