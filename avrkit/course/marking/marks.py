"""Marking submissions, in worker processes, so that no one of them can stop the rest."""

import multiprocessing
import os
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from avrkit.api.own import adopt
from avrkit.course.assignment import Assignment
from avrkit.course.marking import names
from avrkit.course.marking.candidates import Candidate, Work, find_candidates
from avrkit.course.marking.submissions import Student, Submission
from avrkit.errors import AvrkitError, BuildError, InputError, UnclearEntry

_MOST_WORKERS = 8
_MOST_REASONS = 3
NOT_MARKED = "not marked"
_STATUSES = (NOT_MARKED, "does not build", "fails", "passes")  # From worst to best.


@dataclass(frozen=True)
class Marked:
    student: Student
    status: str
    report: str = ""
    earned: dict[str, float] = field(default_factory=dict)  # By criterion.
    cycles: int | None = None
    flash_bytes: int | None = None
    is_ranked: bool = False
    candidate: Candidate | None = None
    others: tuple["Marked", ...] = ()  # The candidates that did no better.
    note: str = ""  # Why it is not marked, or what was left unread.
    is_our_failure: bool = False
    linked: tuple[str, ...] = ()  # The other files that the candidate was linked with.

    @property
    def total(self) -> float | None:
        return None if self.status == NOT_MARKED else round(sum(self.earned.values()), 6)


def mark(submission: Submission, assignment: Assignment) -> Marked:
    """The marks of the best candidate. It never raises an error."""
    try:
        with tempfile.TemporaryDirectory(prefix="avrkit-", ignore_cleanup_errors=True) as scratch:
            return _best(submission.student, find_candidates(submission, assignment, Path(scratch)))
    except Exception as error:
        return _our_failure(submission.student, error)


def _best(student: Student, work: Work) -> Marked:
    attempts = ((each, _attempt(student, work, each)) for each in work.candidates)
    # That a helper fails by itself says nothing of the answer that calls it.
    tried = [marked for each, marked in attempts if marked.total or not each.is_helper]
    marked = sorted((each for each in tried if each.total is not None), key=_merit, reverse=True)
    unmarked = [each for each in tried if each.total is None]
    total = (marked[0].total or 0) if marked else 0
    failures = [each for each in unmarked if each.is_our_failure]
    if failures and total < round(work.assignment.full_marks, 6):
        return failures[0]

    doubts = [each.note for each in unmarked] + work.unread
    if all(candidate.is_stub for candidate in work.candidates):
        doubts += work.unsuited
    # Give no 0 while a file that was not read or not marked might hold the real answer.
    if not marked or (doubts and not total):
        return Marked(student, NOT_MARKED, note=_few(doubts) or "No file was handed in.")
    return replace(marked[0], others=tuple(marked[1:]), note=_few(doubts))


def _merit(marked: Marked) -> tuple[float, ...]:
    """Ranks candidates. A real attempt beats an untouched stub, even if neither earns marks."""
    is_stub = bool(marked.candidate and marked.candidate.is_stub)
    speed = -(marked.cycles or 0) * bool(marked.total)
    return marked.total or 0, marked.is_ranked, not is_stub, _STATUSES.index(marked.status), speed


def _few(sentences: list[str]) -> str:
    distinct = list(dict.fromkeys(sentences))
    more = len(distinct) - _MOST_REASONS
    return " ".join(distinct[:_MOST_REASONS]) + f" ({more} more)" * (more > 0)


def _attempt(student: Student, work: Work, candidate: Candidate) -> Marked:
    assignment = work.assignment
    is_timed = assignment.needs_constant_time
    try:
        built, contract = work.build(candidate), assignment.contract
        placement = assignment.calling.placement(contract, assignment.entry, built.program)
        kernel = adopt(built, contract, placement=placement)
        report = kernel.check(seed=assignment.seed, constant_time=is_timed, raises=False)
        verdicts, cycles = report.verdicts, report.cycles
        is_ranked = all(verdicts[topic] for topic in assignment.ranked_topics)
        text = str(report)
        if is_ranked and not verdicts["constant_time"]:
            # Its cycles depend on the inputs, so they are counted on those of the handout.
            public = kernel.check(constant_time=is_timed, raises=False)
            if public.cycles != cycles:
                cycles = public.cycles
                text += f"\n\nThe marks count cycles on the handout's inputs: {public!r}"
    except UnclearEntry:
        note = f"{candidate} has several functions, and none is named {assignment.entry}."
        return Marked(student, NOT_MARKED, note=note)
    except (BuildError, InputError) as error:
        return Marked(student, "does not build", str(error), candidate=candidate)
    except Exception as error:
        return _our_failure(student, error)
    earned = {c.name: c.marks for c in assignment.criteria if c.is_met(verdicts, cycles)}
    status = "passes" if report.passed else "fails"
    marked = Marked(student, status, text, earned, cycles, kernel.flash_bytes, is_ranked, candidate)
    return replace(marked, linked=work.linked_with(candidate, built))


def _our_failure(student: Student, error: Exception | str) -> Marked:
    cause = (
        f"{error}" if isinstance(error, AvrkitError | str) else f"{type(error).__name__}: {error}"
    )
    note = names.printable(
        " ".join(f"avrkit failed, through no fault of the work. {cause}".split())
    )
    return Marked(student, NOT_MARKED, note=note, is_our_failure=True)


def mark_all(
    submissions: Sequence[Submission], assignment: Assignment, workers: int | None = None
) -> Iterator[Marked]:
    """In the order in which they finish."""
    count = min(workers or os.cpu_count() or 1, _MOST_WORKERS, len(submissions))
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"))
    lost = list(submissions)
    try:
        jobs = {}
        with suppress(BrokenProcessPool):
            for each in submissions:
                jobs[pool.submit(mark, each, assignment)] = each
        for job in as_completed(jobs):
            if not isinstance(job.exception(), BrokenProcessPool):
                lost.remove(jobs[job])
                yield job.result()
    finally:
        pool.shutdown(cancel_futures=True)
    # A worker that dies takes the pool with it. Halving the rest finds whose work is to blame.
    if len(submissions) == 1:
        yield from (_our_failure(each.student, "Its process died.") for each in lost)
        return
    for half in filter(None, (lost[::2], lost[1::2])):
        yield from mark_all(half, assignment, workers)
