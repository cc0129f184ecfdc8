"""Marking submissions, in worker processes, so that no one of them can stop the rest."""

import multiprocessing
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field

from avrkit.coursework.assignment import Assignment
from avrkit.coursework.submissions import Submission, build_submission
from avrkit.errors import AvrkitError, SetupError
from avrkit.runs.own import adopt

_MOST_WORKERS = 8


@dataclass(frozen=True)
class Marked:
    student: str
    status: str  # "passes", "fails", "does not build" or "not marked".
    report: str
    earned: dict[str, float] = field(default_factory=dict)  # By criterion.
    cycles: int | None = None
    flash_bytes: int | None = None
    is_ranked: bool = False

    @property
    def total(self) -> float:
        return sum(self.earned.values())


def mark(submission: Submission, assignment: Assignment) -> Marked:
    try:
        kernel = adopt(build_submission(submission, assignment), assignment.contract)
        is_timed = "constant_time" in assignment.ranked_topics
        report = kernel.check(seed=assignment.seed, constant_time=is_timed, raises=False)
    except SetupError:
        raise  # The marker's fault, which must not cost a student marks.
    except AvrkitError as error:
        return Marked(submission.student, "does not build", str(error))
    except Exception as error:
        return _unmarked(submission, f"{type(error).__name__}: {error}")
    verdicts = report.verdicts
    return Marked(
        submission.student,
        "passes" if report.passed else "fails",
        str(report),
        {c.name: c.marks for c in assignment.criteria if c.is_met(verdicts, report.cycles)},
        report.cycles,
        kernel.flash_bytes,
        all(verdicts[topic] for topic in assignment.ranked_topics),
    )


def _unmarked(submission: Submission, cause: str) -> Marked:
    text = f"avrkit could not mark this ({cause}). Ask the lecturer to look at it."
    return Marked(submission.student, "not marked", text)


def mark_all(
    submissions: Sequence[Submission], assignment: Assignment, workers: int | None = None
) -> Iterator[Marked]:
    """In the order in which they finish."""
    count = min(workers or os.cpu_count() or 1, _MOST_WORKERS, len(submissions))
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"))
    lost = []
    try:
        jobs = {pool.submit(mark, each, assignment): each for each in submissions}
        for job in as_completed(jobs):
            try:
                yield job.result()
            except BrokenProcessPool:
                lost.append(jobs[job])
    finally:
        pool.shutdown(cancel_futures=True)
    # A worker that dies takes the pool with it. Halving the rest finds whose work is to blame.
    if len(submissions) == 1:
        yield from (_unmarked(each, "its process died") for each in lost)
        return
    for half in filter(None, (lost[::2], lost[1::2])):
        yield from mark_all(half, assignment, workers)
