import nbformat
from lessons.session import LESSONS, exercises_of

from avrkit.cli.main import main


def test_lessons_are_handed_out_without_solutions_and_with_all_else(tmp_path):
    assert main(["lessons", "--no-solutions", "-o", str(tmp_path)]) == 0
    for path in LESSONS:
        before, after = (nbformat.read(x, 4).cells for x in (path, tmp_path / path.name))
        code = [[cell for cell in cells if cell.cell_type == "code"] for cells in (before, after)]
        assert code[0] == code[1]
        whole, text = ("\n".join(cell.source for cell in cells) for cells in (before, after))
        assert not any(exercise.solution in text for exercise in exercises_of(path))
        for kept in ("<summary>Hint", "## The answer", "### Exercise", "Check your prediction"):
            assert text.count(kept) == whole.count(kept)
    assert main(["lessons", "-o", str(tmp_path)]) == 2  # It would overwrite them.
