"""Real apt, on a small archive in a folder, starting with no package lists."""

import hashlib
import subprocess

import pytest

from avrkit import SetupError
from avrkit.host import debian

pytestmark = pytest.mark.skipif(not debian.has_apt(), reason="needs Debian's apt")

PACKAGES = {"avr-tool": "dpkg, rare-library, libsimavrparts1", "rare-library": "dpkg"}


@pytest.fixture
def archive(tmp_path, monkeypatch):
    archive, index = tmp_path / "archive", ""
    for name, depends in PACKAGES.items():
        control = f"Package: {name}\nVersion: 1:1\nArchitecture: all\nDepends: {depends}\n"
        control += "Maintainer: none\nDescription: a test\n"
        for path, text in {"DEBIAN/control": control, f"usr/{name}": name}.items():
            (archive / name / path).parent.mkdir(parents=True, mode=0o755)
            (archive / name / path).write_text(text)
        subprocess.run(["dpkg-deb", "--build", name], cwd=archive, check=True, capture_output=True)
        deb = (archive / f"{name}.deb").read_bytes()
        index += f"{control}Filename: {name}.deb\nSize: {len(deb)}\n"
        index += f"SHA256: {hashlib.sha256(deb).hexdigest()}\n\n"
    (archive / "Packages").write_text(index)
    (tmp_path / "sources.list").write_text(f"deb [trusted=yes] copy:{archive} ./\n")
    (tmp_path / "empty").mkdir()
    (tmp_path / "apt.conf").write_text(
        f'Dir::Etc::SourceList "{tmp_path}/sources.list";\n'
        + "".join(
            f'Dir::{setting} "{tmp_path}/empty";\n'
            for setting in ("Etc::SourceParts", "Etc::Parts", "State::Lists", "Cache")
        )
    )
    monkeypatch.setenv("APT_CONFIG", str(tmp_path / "apt.conf"))
    return archive


def unpacked(prefix):
    return sorted(path.name for path in (prefix / "usr").iterdir())


def test_a_package_comes_with_only_the_dependencies_that_are_missing(archive, tmp_path):
    prefix = tmp_path / "my tools/prefix"
    debian.unpack(["avr-tool"], prefix)
    assert unpacked(prefix) == ["avr-tool", "rare-library"]
    assert not prefix.with_name("prefix.partial").exists()


def test_an_interrupted_fetch_leaves_no_prefix_and_resumes(archive, tmp_path):
    prefix = tmp_path / "tools/prefix"
    (archive / "rare-library.deb").rename(archive / "hidden")
    with pytest.raises(SetupError, match="resumes where it stopped"):
        debian.unpack(["avr-tool"], prefix)
    assert not prefix.exists()

    (archive / "hidden").rename(archive / "rare-library.deb")
    (archive / "avr-tool.deb").unlink()  # What was fetched already is not fetched again.
    debian.unpack(["avr-tool"], prefix)
    assert unpacked(prefix) == ["avr-tool", "rare-library"]
