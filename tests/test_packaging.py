import json
import os
import shutil
import subprocess
import sys
import tomllib

import yaml
from support import CHECKOUT

PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]


def test_the_conda_environment_matches_pyproject():
    *packages, pip = yaml.safe_load((CHECKOUT / "environment.yml").read_text())["dependencies"]
    wanted = [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["test"]]
    wanted = [
        each.replace("playwright", "playwright-python") for each in wanted
    ]  # Or it is Node's.
    assert sorted(packages) == sorted([*wanted, f"python{PROJECT['requires-python']}", "pip"])
    assert pip == {"pip": ["--editable ."]}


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
