"""One student's work: which candidate is marked, and when a 0 is withheld."""

import errno
import resource
import zipfile
from dataclasses import replace

import pytest
from classes import MAGIC, ONE_BYTE, RIGHT, SLOW, STUB, WRONG, notebook, write, zipped

from avrkit.course.marking import candidates, marks
from avrkit.course.marking.marks import mark
from avrkit.course.marking.submissions import Student, Submission, find_submissions
from avrkit.course.marking.unpacking import Allowance
from avrkit.errors import SetupError
from avrkit.sources import limits

pytestmark = pytest.mark.usefixtures("each_program_checked_once")

INCLUDES = '#include "body.inc"\n'
STUDIO = {
    "Lab1/Lab1.atsln": "",
    "Lab1/.vs/Lab1/v14/.atsuo": "",
    "Lab1/Lab1/Lab1.asmproj": "",
    "Lab1/Lab1/main.asm": '.include "m128def.inc"\r\n.def low = r18\r\nmul8:\r\n' + RIGHT,
    "Lab1/Lab1/Debug/Lab1.hex": "",
    "Lab1/Lab1/Debug/Lab1.lss": "",
}
HELPER = ".global helper, mine\nhelper: ret\nmine:\n" + RIGHT


def marked(tmp_path, files):
    return mark(Submission(Student("ann"), [("", write(tmp_path / "ann", files))]), ONE_BYTE)


def cells(*texts):
    return {"x.ipynb": notebook(*texts)}


def encrypted(files):
    data = bytearray(zipped(files))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    return bytes(data)


def nested(depth):
    return {"a.zip": zipped(nested(depth - 1))} if depth else {"x.S": RIGHT}


FULL_MARKS = {
    "source beside a stub": ({"x.S": RIGHT, "mul8.ipynb": notebook(STUB)}, "x.S"),
    "cell beside a source": ({"mul8.S": SLOW, **cells(MAGIC + RIGHT)}, "x.ipynb, cell 1"),
    "second download": (
        {"x (1).ipynb": notebook(MAGIC + RIGHT), **cells(STUB)},
        "x (1).ipynb, cell 1",
    ),
    "first cell": (cells(MAGIC + RIGHT, MAGIC + WRONG, STUB), "x.ipynb, cell 1"),
    "another name": (cells(STUB, "%%avr mine --bits=0x8\n" + RIGHT), "x.ipynb, cell 2"),
    "then a snippet": (cells(MAGIC + RIGHT, "%%avr mul8 r16=1\ninc r16"), "x.ipynb, cell 1"),
    "lines above": (cells(f"# Mine\nimport avrkit\n\n{MAGIC}{RIGHT}"), "x.ipynb, cell 1"),
    "pasted line end": (cells("# a\u2028b", MAGIC + RIGHT), "x.ipynb, cell 2"),
    "the cell's name is the entry": (cells("%%avr mine --bits 8\n" + HELPER), "x.ipynb, cell 1"),
    "--entry": (cells(MAGIC.replace("\n", " --entry mine\n") + HELPER), "x.ipynb, cell 1"),
    "Atmel Studio": ({"lab.zip": zipped(STUDIO)}, "lab.zip/Lab1/Lab1/main.asm"),
    "zips in zips": (nested(3), "a.zip/a.zip/a.zip/x.S"),
    "include above": ({"src/x.S": '#include "../inc/a.inc"', "inc/a.inc": RIGHT}, "src/x.S"),
    "renamed include": ({"x-1.S": INCLUDES, "body-2.inc": RIGHT, "body-1.h": ""}, "x-1.S"),
    "both versions": (
        {"x.S": INCLUDES, "body.inc": WRONG, "x-1.S": INCLUDES, "body-1.inc": RIGHT},
        "x-1.S",
    ),
    "the first of both": (
        {"x.S": INCLUDES, "body.inc": RIGHT, "x-1.S": INCLUDES, "body-1.inc": WRONG},
        "x.S",
    ),
    "a large report": ({"x.S": RIGHT, "report.pdf": bytes(3_000_000), "old.rar": ""}, "x.S"),
}


@pytest.mark.parametrize("case", FULL_MARKS)
def test_right_work_is_found(tmp_path, case):
    files, chosen = FULL_MARKS[case]
    result = marked(tmp_path, files)
    assert (result.total, str(result.candidate)) == (10, chosen)


NOT_MARKED = {
    "rar": ({"x.rar": "", "y.S": WRONG}, "x.rar is an archive, and only zips"),
    "7z": ({"x.7z": bytes(3_000_000)}, "x.7z is an archive"),
    "pdf": ({"x.pdf": bytes(3_000_000)}, "x.pdf is not a .S"),
    "docx and stub": ({"x.docx": "", **cells(STUB)}, "x.docx is not a .S"),
    "rich text": ({"x.S": "{\\rtf1 " + RIGHT}, "x.S is a document"),
    "online text": ({"onlinetext.html": RIGHT}, "typed into the page"),
    "nothing": ({".DS_Store": "", ".ipynb_checkpoints/x.S": RIGHT}, "No file was handed in"),
    "snippet": (cells("%%avr mul8 r16=1\ninc r16"), "no cell that starts `%%avr mul8 --as mul"),
    "no size": (cells(STUB, "%%avr mine --as mul\n" + RIGHT), "cell 2 does not start `%%avr mul8"),
    "bad option": (cells(STUB, "%%avr mul8 --bit 8\n" + RIGHT), "cell 2 does not start"),
    "in Python": (cells(STUB, "mul8 = avrkit.build(mine)"), "makes mul8 in Python"),
    "no entry": ({"x.S": HELPER}, "none is named mul8"),
    "cut notebook": ({"x.ipynb": notebook(MAGIC + RIGHT)[:-9]}, "x.ipynb is damaged"),
    "cut zip": ({"x.zip": zipped({"x.S": RIGHT})[:-30]}, "x.zip is damaged"),
    "changed zip": (
        {"x.zip": zipped({"x.S": RIGHT}, zipfile.ZIP_STORED).replace(b"mul", b"add")},
        "x.zip/x.S cannot be read (damaged)",
    ),
    "password": ({"x.zip": encrypted({"x.S": RIGHT})}, "x.zip/x.S is encrypted"),
    "bzip2": ({"x.zip": zipped({"x.S": RIGHT}, zipfile.ZIP_BZIP2)}, "other than deflate"),
    "long name": ({"x.zip": zipped({"x" * 300 + ".S": RIGHT})}, "a name that cannot be used"),
    "bomb": ({"x.zip": zipped({"x.S": bytes(3_000_000)})}, "past the limit of 2 MB"),
    "too deep": (nested(4), "within 3 zips"),
}


@pytest.mark.parametrize("case", NOT_MARKED)
def test_what_cannot_be_marked_gets_no_0(tmp_path, case):
    files, reason = NOT_MARKED[case]
    result = marked(tmp_path, files)
    assert (result.status, result.total, result.is_our_failure) == ("not marked", None, False)
    assert reason in result.note


def test_an_error_that_only_sounds_like_an_unclear_entry_does_not_build(tmp_path):
    result = marked(tmp_path, {"x.S": '.error "x.S has several functions"\nret'})
    assert (result.status, result.total) == ("does not build", 0)
    assert "has several functions" in result.report


def test_a_stub_gets_0_though_other_assignments_lie_beside_it(tmp_path):
    other = notebook("%%avr sqr64 --as sqr --bits 64\nret")
    files = {"a/a.ipynb": notebook(STUB), "a/timestamp.txt": "", "b/b.ipynb": other}
    assert marked(tmp_path, files).total == 0


def test_feedback_is_on_the_real_attempt_with_the_editors_line_numbers(tmp_path):
    result = marked(tmp_path, {"report.pdf": "", **cells(f"# a\n{MAGIC}nop\nmull r1, r2", STUB)})
    assert (result.status, result.total, "cell:4" in result.report) == ("does not build", 0, True)


def test_a_student_cannot_include_a_classmates_file(tmp_path):
    files = {"ann_1_11_x.S": INCLUDES, "bob_2_12_body.inc": RIGHT, "bob_2_13_x-1.S": INCLUDES}
    files |= {"cy_3_14_x.S": '#include "given.inc"', "given.inc": RIGHT}
    download = find_submissions(write(tmp_path, files), [], tmp_path)
    assert [mark(each, ONE_BYTE).total for each in download.submissions] == [0, 10, 10]


def test_a_damaged_file_in_the_class_zip_costs_only_its_student(tmp_path):
    archive = zipped({"ann/x.S": "; spoilt\n" + RIGHT, "bob/x.S": RIGHT}, zipfile.ZIP_STORED)
    write(tmp_path, {"in.zip": archive.replace(b"spoilt", b"spoils")})
    download = find_submissions(tmp_path / "in.zip", [], tmp_path)
    assert [mark(each, ONE_BYTE).total for each in download.submissions] == [None, 10]


def test_a_hundred_files_are_not_all_tried(tmp_path, monkeypatch):
    monkeypatch.setattr(candidates, "MOST_CANDIDATES", 2)
    files = {f"{n}.S": f"no_instruction{n}" for n in range(100)}
    result = marked(tmp_path, files)
    assert (result.total, "Of 100 sources and cells, only" in result.note) == (None, True)
    result = marked(tmp_path, {"z_mul8.S": SLOW})
    assert (result.total, len(result.others), "Of 101" in result.note) == (8, 1, True)


def test_a_submission_past_its_limit_is_not_read_to_the_end(tmp_path, monkeypatch):
    monkeypatch.setattr(candidates, "FOR_A_STUDENT", Allowance(5, 10**6))
    result = marked(tmp_path, {"x.zip": zipped({f"{n}.h": "" for n in range(9)} | {"x.S": RIGHT})})
    assert (result.total, "limit of 5 files" in result.note) == (None, True)


@pytest.mark.parametrize(
    "error", [SetupError("The disk is full."), OSError(errno.ENOSPC, "full"), MemoryError()]
)
def test_our_failure_on_one_candidate_does_not_lower_the_mark(tmp_path, monkeypatch, error):
    def adopt(built, contract, real=marks.adopt, **options):
        if built.name == "best.S":
            raise error
        return real(built, contract, **options)

    monkeypatch.setattr(marks, "adopt", adopt)
    result = marked(tmp_path, {"best.S": RIGHT, "other.S": SLOW})
    assert (result.status, result.is_our_failure) == ("not marked", True)


def test_a_failed_build_on_a_nearly_full_disk_is_no_0(tmp_path):
    files = {"x.S": "mull r1, r2"}
    assert marked(tmp_path, files).total == 0
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (3_000_000, before[1]))
    try:
        result = marked(tmp_path, files)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert (result.total, "Free some space" in result.note) == (None, True)


def test_a_build_that_a_busy_computer_cuts_short_is_no_0(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TOOLS", replace(limits.TOOLS, clock_seconds=0))
    result = marked(tmp_path, {"x.S": RIGHT + ".equ not_in_the_cache, 1\n"})
    assert (result.total, result.is_our_failure) == (None, True)
