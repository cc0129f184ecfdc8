"""Unpacking Debian's or Ubuntu's packages into a private folder, with no need for root."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from avrkit.errors import SetupError
from avrkit.host import programs
from avrkit.host.folders import locked, writing_to

_NETWORK_SECONDS = 1800
# libsimavr-dev depends on simulated displays and LEDs, which would bring in all of OpenGL.
# clang depends on Objective-C's runtime, and on a library for editors.
# yosys depends on a viewer of diagrams, which would bring in all of GTK.
_UNWANTED = re.compile(r"libsimavrparts|libobjc|libclang1-|xdot|python3-click")
# These find one another by relative paths, so they are fetched even if the system has some.
_KEPT_TOGETHER = re.compile(r".*avr|(clang|lld|libclang-common)-\d")


def has_apt() -> bool:
    return all(shutil.which(program) for program in ("apt-get", "apt-cache", "dpkg-deb"))


def unpack(packages: Sequence[str], prefix: Path) -> None:
    """Put `packages`, and what they need that the system lacks, under `prefix`.

    `prefix` appears whole or not at all. Downloads stay beside it until then, and apt does not
    fetch them again, so an interrupted call resumes.
    """
    work = prefix.with_name(prefix.name + ".partial")
    with writing_to(prefix.parent), locked(prefix.parent):
        if prefix.exists():
            return
        downloads = work / "downloads"
        downloads.mkdir(parents=True, exist_ok=True)
        programs.say(f"fetching {', '.join(packages)} into {prefix}")
        # Containers switch off apt's index, and each call would then spend seconds rebuilding it.
        index = ["-o", f"Dir::Cache::pkgcache={work / 'index.bin'}"]
        try:
            files = _download(packages, downloads, index)
        except SetupError:  # The system's package lists may be missing or stale.
            files = _download(packages, downloads, [*index, *_fresh_lists(work)])
        tree = work / "tree"
        shutil.rmtree(tree, ignore_errors=True)
        for file in files:
            _call(["dpkg-deb", "--extract", str(file), str(tree)])
        tree.rename(prefix)
        shutil.rmtree(work)


def _call(command: list[str], cwd: Path | None = None) -> str:
    done = programs.run(command, cwd=cwd, timeout_seconds=_NETWORK_SECONDS)
    if done.returncode:
        raise SetupError(
            f"{command[0]} failed: {done.stderr.strip()}\nCheck the network (and, on Ubuntu, that "
            "the universe component is enabled), then try again: set-up resumes where it stopped."
        )
    return done.stdout


def _fresh_lists(work: Path) -> list[str]:
    """Fetch private package lists. Returns the options that make apt use them."""
    programs.say("updating a private copy of the package lists")
    for folder in ("lists/partial", "cache/archives/partial"):
        (work / folder).mkdir(parents=True, exist_ok=True)
    options = ["-o", f"Dir::State::Lists={work / 'lists'}", "-o", f"Dir::Cache={work / 'cache'}"]
    # One unreachable third-party source fails the update, yet may not matter to the download.
    programs.run(["apt-get", *options, "update"], timeout_seconds=_NETWORK_SECONDS)
    return options


def _is_installed(package: str) -> bool:
    status = programs.run(["dpkg-query", "--show", "--showformat=${db:Status-Status}\n", package])
    return "installed" in status.stdout.split()


def _with_dependencies(packages: Sequence[str], options: list[str]) -> list[str]:
    wanted, n_asked = list(packages), 0
    while n_asked < len(wanted):  # apt-cache is slow to start, so it is asked about many at once.
        listing = _call(["apt-cache", *options, "depends", "--important", *wanted[n_asked:]])
        n_asked = len(wanted)
        for name in re.findall(r"^ +Depends: ([a-z0-9][\w.+-]*)$", listing, re.MULTILINE):
            if name in wanted or _UNWANTED.match(name):
                continue
            if _KEPT_TOGETHER.match(name) or not _is_installed(name):
                wanted.append(name)
    return wanted


def _download(packages: Sequence[str], folder: Path, options: list[str]) -> list[Path]:
    command = ["apt-get", *options, "download", *_with_dependencies(packages, options)]
    listing = _call([*command, "--print-uris"], cwd=folder.parent)
    _call(command, cwd=folder)
    return [folder / line.split()[1] for line in listing.splitlines() if line.startswith("'")]
