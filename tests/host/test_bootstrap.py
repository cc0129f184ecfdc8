import subprocess
import sys

import bootstrap
import pytest
from support import CHECKOUT

from avrkit import SetupError

PROJECT = (CHECKOUT / "pyproject.toml").read_text()


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """A clone whose environment is real, and whose calls of uv are only recorded."""
    (tmp_path / "pyproject.toml").write_text(PROJECT)
    calls = []
    monkeypatch.setattr(bootstrap, "CHECKOUT", tmp_path)
    monkeypatch.setattr(
        bootstrap, "_call", lambda *words: "uv" in words[:3] and calls.append(words)
    )
    return calls


def test_packages_are_installed_once_and_again_when_the_dependencies_change(installs, tmp_path):
    other_lints, other_packages = PROJECT.replace("SIM", "N"), PROJECT.replace("tqdm", "rich")
    for text, count in ((PROJECT, 1), (other_lints, 1), (other_packages, 2)):
        (tmp_path / "pyproject.toml").write_text(text)
        bootstrap.ensure_environment(tmp_path / ".venv")
        assert len(installs) == count
    assert installs[0][0] == tmp_path / ".venv/bin/python"


def test_the_tools_of_the_tests_wait_until_they_are_needed(installs, tmp_path):
    for with_test_tools in (False, False, True, False, True):
        bootstrap.ensure_environment(tmp_path / ".venv", with_test_tools)
    assert [words[-1] for words in installs] == [str(tmp_path), f"{tmp_path}[test,lint]"]


def test_an_interrupted_install_is_taken_up_again(installs, tmp_path, monkeypatch):
    def die_halfway(*command):
        (site,) = tmp_path.glob(".venv/lib/python*/site-packages")
        for name in ("whole", "half"):
            (site / f"{name}.dist-info").mkdir()
        (site / "whole.dist-info/INSTALLER").write_text("pip")
        raise SetupError("interrupted")

    with monkeypatch.context() as patch:
        patch.setattr(bootstrap, "_call", die_halfway)
        with pytest.raises(SetupError):
            bootstrap.ensure_environment(tmp_path / ".venv")
    bootstrap.ensure_environment(tmp_path / ".venv")
    left = [path.stem for path in tmp_path.glob(".venv/lib/*/site-packages/*.dist-info")]
    assert (len(installs), left) == (1, ["whole"])


def test_the_active_conda_environment_is_used_only_by_its_own_python(monkeypatch):
    monkeypatch.setenv("CONDA_PREFIX", sys.prefix)
    assert str(bootstrap.environment_prefix()) == sys.prefix
    monkeypatch.setenv("CONDA_PREFIX", "/elsewhere")
    assert bootstrap.environment_prefix() == CHECKOUT / ".venv"


def test_run_explains_itself_without_setting_up():
    done = subprocess.run([CHECKOUT / "run"], capture_output=True, text=True)
    assert (done.returncode, done.stderr, "./run lab" in done.stdout) == (0, "", True)
