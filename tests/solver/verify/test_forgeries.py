"""Each condition of `verify` is needed: some document breaks it, and would pass without it."""

import ast
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import banditdim as b
from banditdim.solver import verify as package
from tests import reference
from tests.solver.verify.forgeries import KINDS
from tests.tables import cells

FOLDER = Path(package.__file__).parent


def broken_conditions(forgery):
    """The places of the conditions that fail, when none of them stops the check."""
    places = set()

    def note(holds, _):
        if not holds:
            frame = sys._getframe(1)
            places.add((Path(frame.f_code.co_filename).relative_to(FOLDER).as_posix(), frame.f_lineno))

    with pytest.MonkeyPatch.context() as patch:
        for name, module in list(sys.modules.items()):
            if name.startswith(package.__name__) and hasattr(module, "require"):
                patch.setattr(module, "require", note)
        verdict = b.verify(forgery.document, forgery.table, strict=False)
    assert verdict, verdict
    return places


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_each_forgery_is_rejected_by_its_condition_and_by_no_other(kind):
    for words, forgery in kind():
        verdict = b.verify(forgery.document, forgery.table, strict=False)
        assert not verdict and words in repr(verdict), (words, verdict)
        assert len(broken_conditions(forgery)) == 1, words
        if forgery.is_false:
            (entry,) = forgery.document["results"]
            parameters = {name: Fraction(value) for name, value in entry["parameters"].items()}
            rows = reference.distinct(cells(forgery.table))
            truth = getattr(reference, entry["measure"].replace("-", "_"))(rows, **parameters)
            assert not Fraction(entry["lower"]) <= truth <= Fraction(entry["upper"]), words


def test_every_condition_has_its_forgery():
    conditions = {
        (path.relative_to(FOLDER).as_posix(), node.lineno)
        for path in FOLDER.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "require"
    }
    assert {place for kind in KINDS for _, each in kind() for place in broken_conditions(each)} == conditions
