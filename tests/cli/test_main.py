import pytest

from idol.cli.main import _commands, main
from tests.support.command import finish, start_python


@pytest.mark.parametrize("command", _commands())
def test_every_command_has_help_and_is_in_the_overview(command, capsys):
    for words, expected in (([command, "--help"], f"usage: idol {command}"), (["--help"], f"    {command}")):
        with pytest.raises(SystemExit) as ended:
            main(words)
        assert ended.value.code == 0
        assert expected in capsys.readouterr().out


@pytest.mark.parametrize("words", [["--help"], ["run", "--help"]])
def test_help_imports_no_heavy_library(words):
    imported = finish(start_python("-X", "importtime", "-m", "idol", *words)).stderr
    assert "argparse" in imported
    assert not [name for name in ("apache_beam", "numpy", "rdflib", "requests") if name in imported]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["rnu"], "did you mean 'run'"),
        (["run", "x", "--workers", "many"], "--workers: expected a whole number"),
        (["run", "x", "--set", "network.timout=1"], "did you mean 'network.timeout'"),
        (["run", "x", "--set", "timeout"], "KEY=VALUE"),
        (["run", "x", "--base", "nowhere"], "publish.base"),
        (["run", "missing.toml"], "cannot read missing.toml"),
        (["run", "ckna:https://example.org"], "ckan"),
        (["run", "x", "--out", "file"], "is a file"),
        (["run", "empty.toml"], "no source"),
        (["analyse"], "there is no store"),
        (["publish", "--store", "nowhere"], "there is no store"),
    ],
)
def test_a_wrong_call_says_why_in_one_line_and_leaves_nothing(words, message, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    (tmp_path / "empty.toml").touch()
    assert main(words) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert {path.name for path in tmp_path.iterdir()} == {"file", "empty.toml"}
