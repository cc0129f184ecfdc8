"""A lesson's cells, which names they share, and a shell that runs them as a student would."""

import ast
import io
import re
from contextlib import contextmanager, redirect_stdout
from functools import cache
from symtable import symtable
from typing import NamedTuple

import nbformat
from IPython.core.interactiveshell import InteractiveShell
from support import CHECKOUT
from traitlets.config import Config

import avrkit

LESSONS = sorted(CHECKOUT.glob("notebooks/*.ipynb"))
CHECK = "with avrkit.exercise():"
_SOLUTION = re.compile(r"<summary>Solution</summary>.*?```\w*\n(.*?)```", re.DOTALL)


class Exercise(NamedTuple):
    stub: str
    check: str
    solution: str


class Outcome(NamedTuple):
    shown: str
    error: BaseException | None
    value: object


def read(path):
    return nbformat.read(path, as_version=4).cells


def is_stub(cell):
    return "exercise" in cell.metadata.get("tags", ())


def code_of(path):
    return [cell.source for cell in read(path) if cell.cell_type == "code"]


def claims_of(path):
    return CHECKOUT / "tests/lessons/claims" / f"{path.stem}.py"


def exercises_of(path):
    cells = read(path)
    stubs = [cell.source for cell in cells if is_stub(cell)]
    checks = [cell.source for cell in cells if CHECK in cell.source]
    solutions = _SOLUTION.findall("\n".join(cell.source for cell in cells))
    return [Exercise(*parts) for parts in zip(stubs, checks, solutions, strict=True)]


@cache
def set_by(source):
    if source.startswith("%%"):
        return set(re.findall(r"^%%\w+ (\w+) ", source))
    symbols = symtable(source, "cell", "exec").get_symbols()
    return {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}


@cache
def taken_by(source):
    """The names that a cell takes from others, or that its functions look up when called."""
    if source.startswith("%%"):
        return set(re.findall(r"--as (\w+)", source))
    table = symtable(source, "cell", "exec")
    taken = {each.get_name() for each in table.get_symbols() if each.is_referenced()}
    functions = {x.name for x in ast.parse(source).body if isinstance(x, ast.FunctionDef)}
    taken -= set_by(source)
    for scope in table.get_children():
        taken |= _globals_of(scope) - (set() if scope.get_name() in functions else set_by(source))
    return taken


def _globals_of(scope):
    own = {each.get_name() for each in scope.get_symbols() if each.is_global()}
    return own.union(*map(_globals_of, scope.get_children()))


def rebound(sources):
    """The names that several cells set and one relies on, so that the order of running matters."""
    taken = set().union(*map(taken_by, sources))
    return {name for name in taken if sum(name in set_by(each) for each in sources) > 1}


def affected_by(sources, number):
    """The later cells that come to use what this one sets."""
    changed = set(set_by(sources[number]))
    for source in sources[number + 1 :]:
        if taken_by(source) & changed:
            changed |= set_by(source)
            yield source


class Session:
    """A notebook, of which only the cells that a test needs are run."""

    def __init__(self, sources, folder):
        config = Config(HistoryManager={"enabled": False})
        self._shell = InteractiveShell(config=config, ipython_dir=str(folder), cache_size=0)
        self._shell.display_formatter.mimebundle_formatter.enabled = False
        self._shell.display_formatter.ipython_display_formatter.enabled = False
        self._shell.display_formatter.active_types = ["text/plain"]
        avrkit.load_ipython_extension(self._shell)
        self.names = self._shell.user_ns
        self.sources = sources
        self._first = {}

    def prepare(self, *sources):
        """Run the cells that these rely on, unless they have run."""
        wanted, needed = set().union(*map(taken_by, sources)), []
        for source in reversed(self.sources):
            if set_by(source) & wanted:
                wanted |= taken_by(source)
                needed.insert(0, source)
        self._run_once(needed)

    def _run_once(self, sources):
        for source in sources:
            if source not in self._first:
                self._first[source] = self.run(source)
                assert self._first[source].error is None

    def run(self, source):
        with redirect_stdout(printed := io.StringIO()):
            done = self._shell.run_cell(source)
        shown = re.sub(r"Out\[\d+\]: ", "", printed.getvalue())
        return Outcome(shown, done.error_before_exec or done.error_in_exec, done.result)

    @contextmanager
    def trying(self):
        """Afterwards, every name is as it was."""
        saved = dict(self.names)
        try:
            yield
        finally:
            self.names.clear()
            self.names.update(saved)

    def unrepeatable(self):
        """The cells that show something else after Run All. The last is run again first."""
        self._run_once(self.sources)
        with self.trying():
            again = {source: self.run(source) for source in reversed(self.sources)}
        return [
            source
            for source, outcome in again.items()
            if outcome.error or outcome.shown != self._first[source].shown
        ]
