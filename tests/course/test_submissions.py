"""Whose work is whose, in a download. Nothing is built here."""

import pytest
from classes import write, zipped

from avrkit.course.marking import submissions
from avrkit.course.marking.submissions import find_submissions
from avrkit.course.marking.unpacking import Allowance
from avrkit.errors import InputError

MOODLE = {
    "Zoe\u0308 O'Neil-Åberg_101_assignsubmission_file_/mul8.S": "",
    "Zoe\u0308 O'Neil-Åberg_101_assignsubmission_onlinetext_/onlinetext.html": "",
    "Ann Lee_102_assignsubmission_file/a.S": "",
    "Ann Lee_103_assignsubmission_file/a.S": "",
    "de_la Cruz 3_104_assignsubmission_file_my_1_2_kernel.S": "",
    "de_la Cruz 3_104_assignsubmission_file_body.inc": "",
    "Participant_105_assignsubmission_onlinetext/onlinetext.html": "",
    ". Sukarno_106_assignsubmission_file/a.S": "",
    "._Ann Lee_102_assignsubmission_file": "",
    "__MACOSX/Ann Lee_107_assignsubmission_file/._a.S": "",
}
IN_MOODLE = [
    (". Sukarno", "106", False, [""]),
    ("Ann Lee", "102", False, [""]),
    ("Ann Lee", "103", False, [""]),
    ("Participant", "105", False, [""]),
    ("Zoë O'Neil-Åberg", "101", False, ["", ""]),
    ("de_la Cruz 3", "104", False, ["body.inc", "my_1_2_kernel.S"]),
]
CANVAS = {
    "leeann_11_901_mul8-1.S": "",
    "leeann_11_902_body-1.inc": "",
    "leeann_LATE_12_903_2026_12_final.S": "",
    "o-neil_zoë_13_904_work.zip": "",
    "student1_LATE_14_text.html": "",
    "LATE_15_905_x (1).ipynb": "",
    "by_email.S": "",
}
IN_CANVAS = [
    ("Anonymous", "15", True, ["x (1).ipynb"]),
    ("by_email", "", False, ["by_email.S"]),
    ("leeann", "11", False, ["mul8-1.S", "body-1.inc"]),
    ("leeann", "12", True, ["2026_12_final.S"]),
    ("o-neil_zoë", "13", False, ["work.zip"]),
    ("student1", "14", True, ["text.html"]),
]


def within(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


FORMS = {
    "folder": lambda files: ("in", within("in", files)),
    "wrapped folder": lambda files: ("in", within("in/AVR-Lab 1-77", files)),
    "zip": lambda files: ("in.ZIP", {"in.ZIP": zipped(files)}),
    "wrapped zip": lambda files: ("in.zip", {"in.zip": zipped(within("a/b", files))}),
    "zip in a zip": lambda files: ("in.zip", {"in.zip": zipped({"a/b.zip": zipped(files)})}),
    "zip in a folder": lambda files: ("in", {"in/submissions.zip": zipped(files)}),
}


def find(tmp_path, files, given="in"):
    (tmp_path / "scratch").mkdir()
    return find_submissions(write(tmp_path, files) / given, [], tmp_path / "scratch")


def students(download):
    return [
        (s.student.name, s.student.id, s.student.is_late, [name for name, _ in s.parts])
        for s in download.submissions
    ]


def labels(download):
    return [each.student.label for each in download.submissions]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("files", "expected"), [(MOODLE, IN_MOODLE), (CANVAS, IN_CANVAS)])
def test_a_download_is_read_as_it_comes(tmp_path, form, files, expected):
    given, written = FORMS[form](files)
    download = find(tmp_path, written, given)
    assert (students(download), download.skipped, download.notes) == (expected, [], [])


def test_a_zip_that_was_unpacked_beside_itself_is_no_student(tmp_path):
    download = find(tmp_path, within("in", CANVAS | {"submissions.zip": zipped(CANVAS)}))
    assert [row[:3] for row in students(download)] == [row[:3] for row in IN_CANVAS]


def test_files_and_folders_that_are_named_after_students(tmp_path):
    names = ["ann.S", "ann.ipynb", "ann (1).ipynb", "bob.zip", "bob/x.S", "cy.pdf", "di.tar.gz"]
    names += ["s-1.c", "s-2.c", "j.k.l/mul8/mul8.ipynb", "mul_24_2_final.S", "old_feedback/ann.txt"]
    names += ["eve/IMG_2026_1225_a.jpg", "eve/Scan_2026_1226_b.jpg", "eve/x.S", "~$ann.docx"]
    names += ["README.md", "old.csv", "given.inc", ".ipynb_checkpoints/ann-checkpoint.ipynb"]
    download = find(tmp_path, within("in", dict.fromkeys(names, "")))
    expected = ["ann", "bob", "cy", "di", "eve", "j.k.l", "mul_24_2_final", "s-1", "s-2"]
    assert (labels(download), download.skipped) == (expected, ["README.md", "old.csv"])
    assert students(download)[0][3] == ["ann (1).ipynb", "ann.S", "ann.ipynb"]


def test_a_prefix_that_the_whole_class_shares_is_no_label(tmp_path):
    names = [f"lab_1_2026_{name}" for name in ("ann", "bob", "cy", "di")]
    assert labels(find(tmp_path, {f"in/{name}.S": "" for name in names})) == names


@pytest.mark.parametrize(
    ("given", "files", "expected"),
    [
        ("in.zip", {"in.zip": zipped({"class/ann.S": "", "class/bob.S": ""})}, ["ann", "bob"]),
        ("in.zip", {"in.zip": zipped({"ann/mul8.S": ""})}, ["ann"]),
        ("in.zip", {"in.zip": zipped({"ann\\x.S": "", "bob\\x.S": ""})}, ["ann", "bob"]),
        ("in", {"in/in/ann.S": "", "in/in/bob.S": ""}, ["ann", "bob"]),
        ("in", {"in/Ann_1_assignsubmission_file/a.S": ""}, ["Ann"]),
    ],
)
def test_a_lone_folder(tmp_path, given, files, expected):
    assert labels(find(tmp_path, files, given)) == expected


def test_a_lone_folder_that_may_be_the_class_is_pointed_out(tmp_path):
    download = find(tmp_path, {"in/all/ann.S": "", "in/all/bob.S": ""})
    assert (labels(download), "If it holds the class" in download.notes[0]) == (["all"], True)


def test_namesakes_get_labels_that_differ_on_any_disk(tmp_path):
    names = ["Ann_1_assignsubmission_file_a.S", "Ann_2_assignsubmission_file_a.S", "Bob.S", "bob.S"]
    found = labels(find(tmp_path, {"in.zip": zipped(dict.fromkeys(names, ""))}, "in.zip"))
    assert found == ["Ann (1)", "Ann (2)", "Bob", "bob [2]"]


def test_a_zip_from_a_mac_keeps_its_accents(tmp_path):
    unflagged = zipped({"ZoXX.S": ""}).replace(b"ZoXX", "Zoë".encode())
    assert labels(find(tmp_path, {"in.zip": unflagged}, "in.zip")) == ["Zoë"]


def test_no_name_in_a_zip_leads_out_of_the_scratch_folder(tmp_path):
    archive = zipped({"../../ann.S": "", f"{tmp_path}/bob.S": "", "cy/../../../x.S": ""})
    find(tmp_path, {"in.zip": archive}, "in.zip")
    unpacked = [path.relative_to(tmp_path).parts for path in tmp_path.rglob("*.S")]
    assert [(parts[0], len(parts) > 2) for parts in unpacked] == [("scratch", True)] * 3


@pytest.mark.parametrize(
    ("given", "content", "complaint"),
    [
        ("in.zip", zipped({"ann.S": "ret"})[:-30], "damaged.*Download it again"),
        ("in.zip", zipped({}), "has no submissions"),
        ("in.zip", zipped({f"{n}.S": "" for n in range(9)}), "limit of 5 files or 1 MB. Unpack it"),
        ("in.zip", zipped({"a.S": bytes(1_500_000)}), "limit of 5 files or 1 MB"),
        ("in.7z", "", "Give the folder or zip"),
    ],
    ids=["damaged", "empty", "many", "large", "7z"],
)
def test_a_class_that_cannot_be_read(tmp_path, monkeypatch, given, content, complaint):
    monkeypatch.setattr(submissions, "FOR_A_CLASS", Allowance(5, 10**6))
    with pytest.raises(InputError, match=complaint):
        find(tmp_path, {given: content}, given)
