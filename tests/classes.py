"""Small classes of students, as folders and zips, for the tests of marking."""

import io
import zipfile

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from avrkit.course.assignment import parse_assignment

TASK = """\
title = "One byte"
contract = "mul"
bits = 8
seed = 90210
marks = { correct = 5, convention = 3 }
cycles = [{ at_most = 18, marks = 2 }]
"""
ONE_BYTE = parse_assignment(TASK, "task.toml")
RIGHT = """\
movw r30, r22
ld r18, Z
movw r30, r20
ld r19, Z
mul r18, r19
movw r30, r24
st Z+, r0
st Z, r1
clr r1
ret
"""
SLOW = "nop\n" + RIGHT
WRONG = RIGHT.replace("st Z, r1", "st Z, r0")
MAGIC = "%%avr mul8 --as mul --bits 8 --no-check\n"
STUB = MAGIC + "; r25:r24 points at z\n        ; Your code here.\n        ret"


def notebook(*cells):
    return nbformat.writes(new_notebook(cells=list(map(new_code_cell, cells))))


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
