import json
import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest
import yaml
from support import CHECKOUT

from avrkit.cli.lab import with_our_settings

PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]


def test_the_conda_environment_matches_pyproject():
    *packages, pip = yaml.safe_load((CHECKOUT / "environment.yml").read_text())["dependencies"]
    *not_on_conda_forge, project = pip["pip"]
    wanted = [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["test"]]
    # conda-forge's `playwright` is Node's.
    wanted = [each.replace("playwright", "playwright-python") for each in wanted]
    wanted += [f"python{PROJECT['requires-python']}", "pip"]
    assert sorted(packages + not_on_conda_forge) == sorted(wanted)
    assert project == "--editable ."


def test_the_cell_for_colab_adds_every_dependency_that_colab_lacks():
    cell = re.search("%pip install -q (.*)", (CHECKOUT / "docs/setup.md").read_text())
    added = {re.search(r"[\w-]+", each)[0] for each in cell[1].split()}
    wanted = {re.search(r"[\w-]+", each)[0] for each in PROJECT["dependencies"]}
    in_colab = "charset-normalizer cryptography ipywidgets numpy pandas plotly tqdm"
    assert added == wanted - {"jupyterlab", *in_colab.split()}


@pytest.mark.parametrize("users", [{}, {"JUPYTER_PATH": "/mine", "JUPYTER_CONFIG_PATH": "/too"}])
def test_binder_gives_jupyterlab_the_settings_of_avrkit_lab(users):
    env = users | {"PATH": os.defpath}
    lines = subprocess.check_output([CHECKOUT / ".binder/start", "env"], env=env, text=True)
    assert {"=".join(pair) for pair in with_our_settings(env).items()} <= set(lines.splitlines())


def test_set_up_needs_only_the_standard_library():
    command = [sys.executable, "-S", "-c", "import tools.bootstrap"]
    assert subprocess.run(command, cwd=CHECKOUT).returncode == 0


def test_the_wheel_is_whole_and_runs_elsewhere(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    skipped = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "tests")
    shutil.copytree(CHECKOUT, source, ignore=skipped)
    homes = {"avrkit": "avrkit", **{f: f"avrkit/{f}" for f in ("kernels", "data", "notebooks")}}
    shipped = [
        site / home / path.relative_to(source / folder)
        for folder, home in homes.items()
        for path in (source / folder).rglob("*.*")
    ]
    offline = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "-t", site, source], check=True
    )
    assert [path for path in shipped if not path.exists()] == []
    (metadata,) = site.glob("avrkit-*.dist-info")
    assert "License-Expression: GPL-3.0-or-later AND MIT" in (metadata / "METADATA").read_text()
    for folder in (site / "avrkit", metadata / "licenses"):
        assert "MIT License" in (folder / "kernels/LICENSE").read_text()

    shutil.rmtree(source)
    script = "import avrkit.kernels as k, avrkit.cli.main as m; print(k.__file__); m.main()"
    command = [sys.executable, "-c", script, "run", "opf_mul", "3", "5", "--json"]
    env = os.environ | {"PYTHONPATH": str(site)}
    home, report = subprocess.check_output(command, cwd=tmp_path, env=env, text=True).split("\n", 1)
    assert home.startswith(str(site))
    assert json.loads(report)["correct"]
