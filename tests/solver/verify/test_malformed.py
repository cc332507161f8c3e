"""A document that has no meaning is rejected with its cause, and one past a limit is refused."""

import ast
import json
import sys
import tracemalloc
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest

import banditdim as b
from banditdim.solver import verify as package
from banditdim.solver.documents.values import DIGIT_LIMIT
from banditdim.solver.verify import faults, limits
from tests.solver.verify.forgeries import (
    BIT,
    DOUBLED,
    PATH,
    STAIRS,
    THREE,
    TWO,
    Forgery,
    arms,
    changed,
    forged,
    pull,
    step,
    true_entry,
)

FOLDER = Path(package.__file__).parent


def of_schema():
    result = partial(changed, b.zero_teaching("steiner:2", certify=True), "steiner:2")
    yield "at `$.instance`", result("instance.options", {"colour": True})
    yield "Expected `object`, got `array`, at `$.results[0].refutations`", result("results.0.refutations", [])
    yield (
        "Expected `array`, got `object`, at `$.results[0].witness.arms`",
        result("results.0.witness.arms", {}),
    )
    yield "unknown field `tree`, at `$.results[0].witness`", result("results.0.witness.tree", {})
    yield "unknown field `closest`", result("closest", {"rewards": [[1]]})
    yield "belongs to a step of a sweep", result("results.0.until", None)
    yield "exact number in quotes, at `$.results[0].lower`", result("results.0.lower", 5)
    yield "not an exact number", result("results.0.lower", "5e0")
    yield "limit of 100,000 characters", result("results.0.lower", "1" * (DIGIT_LIMIT + 1))
    yield "limit of 4,000 digits", result("results.0.parameters.epsilon", "1" * 5000)
    yield "got `bool`", result("results.0.refutations.lower.0.columns", [True])
    yield "at `$.results[0].proof.lower`", result("results.0.proof.lower", "faith")
    repeated = b.portfolio(TWO).to_json().replace('"witness": {', '"witness": {"arms": [], ')
    yield "repeated, at `$.results[0].witness.arms`", Forgery(repeated, b.load(TWO))


def of_witnesses():
    yield (
        "a cost of 0 or more for each arm",
        forged(TWO, "test-cover", 1, {"arms": ["x1"]}, costs={"x1": "1"}),
    )
    yield 'no arm "x9"', forged(TWO, "portfolio", 1, {"arms": ["x9"]})
    yield 'no function "f9"', forged(TWO, "haystack", 1, {"functions": ["f9"]})
    yield '"answer" is missing', forged(TWO, "query-complexity", 0, {"tree": {"function": "f1"}})
    yield (
        "maximum of no function",
        forged(TWO, "level-set-teaching", 1, {"levels": [{"level": "7", "arms": []}]}),
    )
    circle = pull(3, on0={"subtree": 0})
    rows = [[1, 0, 0], [0, 1, 0]]
    yield "round in circles", forged(rows, "max-queries", 1, {"tree": circle | {"subtrees": [circle]}})
    yield "other replies than the two", forged(TWO, "littlestone", 1, {"tree": pull(1)})
    yield "labels are not those", forged(TWO, "extended-teaching", 1, {"labels": {"x1": "0"}})
    trees = {"trees": [{"tree": {"answer": "x1"}, "weight": "1"}], "function_weights": {"f1": "0"}}
    yield "are all 0", forged(TWO, "randomized-query-complexity", 0, trees, epsilon=1)
    pulls = {"function": "f1", "answer": "x1", "pulls": {"x1": "2"}}
    yield "not one that it may give", forged(TWO, "characteristic-time", 2, pulls | {"answer": "x2"})
    yield "one prior for each answer", forged(TWO, "characteristic-time", 2, pulls | {"rivals": []})

    def worst(*boxes):
        witness = {"reference": {"f1": "1"}, "function_weights": {"f1": "1"}, "boxes": boxes}
        return forged(TWO, "mixture-dec", (0, 1), witness, reference="worst")

    leaf = {"arm_weights": {"x1": "1"}}
    yield "more boxes than", worst(leaf, leaf)
    yield "outside its box", worst({"function": "f1", "cut": "2"}, leaf, leaf)


def of_proofs():
    volume = true_entry("level-set-volume", TWO) | {"lower": "0", "status": "bounded", "value": None}
    lent = step("relation", chain=["haystack", "level-set-volume"], result=volume)
    yield "has no reciprocal", forged(TWO, "haystack", 1, {"functions": ["f1"]}, lent)
    path = partial(forged, PATH, "portfolio", 2, {"arms": arms(1, 3)})
    yield "there is no column 7", path(step("count", columns=[7]))
    yield "differ in length", path(step("weights", rows=[0, 1], weights=[1]))
    yield "does not apply to the claim", path(step("count", arms=[0]))
    yield "more cases than", forged(TWO, "portfolio", 2, {"arms": arms(1, 2)}, step("count", None))
    yield "column 7 is not left", path(step("branch", None, None, column=7))
    yield (
        "moves something that is not left",
        path(step("branch", None, None, column=0, symmetries=[[[0, 7]]])),
    )
    yield "the literal 0", path(step("cores", cores=[[1], [2]], clauses=[[0]]))
    wide = [[1] * 5000]
    everything = step("cores", cores=[list(range(1, 5001))], clauses=[])
    yield "counters are past the limit", forged(wide, "portfolio", 1, {"arms": arms(1)}, everything)
    yield "limit of 5,000,000 steps", path([{"rule": "count", "cases": [None] * limits.STEP_LIMIT}])

    named = {"trees": [{"tree": pull(1, on2={"answer": "x1"}, on0={"answer": "x2"}), "weight": "1"}]}
    endless = step("values", entries=[[[0], None, "0"]])
    yield (
        "has a number of pulls",
        forged(DOUBLED, "randomized-query-complexity", 1, named, endless, epsilon=1),
    )

    guess = {"learners": [{"states": [{"answer": "x1"}], "weight": "1"}], "function_weights": {"f1": "1"}}
    mirrored = step("values", entries=[], symmetries=[[[0, 1]]])
    noisy = [[0.6, 0.4], [0.4, 0.6]]
    yield (
        "do not apply under noise",
        forged(noisy, "noisy-query-complexity", (1, 2), guess, mirrored, epsilon=1),
    )

    one_arm = {"arms": ["x1"], "pairs": [["f1", "f2"]], "scale": "0"}
    yield (
        "range of scales is empty",
        forged(TWO, "epsilon-eluder", 1, one_arm, step("range", None, None, at=0)),
    )
    many = [[row] * 3 for row in range(9000)]
    for words, measure, witness in (
        ("too many thresholds", "fat-shattering", {"thresholds": {}}),
        ("too many pairs of functions", "epsilon-eluder", {"arms": [], "pairs": [], "scale": "0"}),
    ):
        yield words, forged(many, measure, (0, 1), witness, step("count"))

    needles = partial(forged, TWO, "haystack", 1, {"functions": ["f1"]})
    yield "an arm has two weights", needles(step("weights", unit=1, arms=[0, 0], weights=[1, 1]))
    yield "does not split the range", needles(step("range", None, None, at=9))
    again = step("replies", step("replies", None, arm=0, replies=[1]), arm=0, replies=[1])
    yield "decided twice", needles(again)
    banning = step("replies", None, arm=0, replies=[1], symmetries=[])
    yield "only exact replies", forged(TWO, "upper-haystack", 1, {"functions": ["f1"]}, banning, epsilon=1)

    none = {"function": "f1", "arms": []}
    yield "not among those of the claim", forged(BIT, "star", 0, none, step("each", rows=[5]))
    yield "is not usable", forged(BIT, "vc", 1, {"arms": arms(1)}, step("count", None, arms=[0]))
    yield "has no label yet", forged(BIT, "extended-teaching", 1, {}, step("count", arms=[0]))

    lender = true_entry("max-queries", THREE)
    for _ in range(limits.RELATION_LIMIT + 1):
        chain = ["max-queries", "portfolio", "zero-teaching", "max-queries"]
        lender = lender | {"refutations": {"lower": [{"rule": "relation", "chain": chain, "result": lender}]}}
    yield "one within another", changed(b.max_queries(THREE), THREE, "results.0", lender)


def of_other_documents():
    grid = changed(b.sweep([[1]], "max-queries", epsilon=[0]), [[1]], "is_curve", True)
    yield "only portfolio has a curve", grid
    weighted = partial(changed, b.choose(STAIRS, size=2, weights={"f1": 1, "f2": 2, "f3": 3}), STAIRS)
    yield "one amount for each name", weighted("conditions.weights", {"f1": "1"})
    yield "does not list the functions", weighted("tasks", lambda tasks: tasks[:1])
    found = b.hunt("portfolio <= 1", arms=2)
    yield "one result for each measure", changed(found, found.counterexample, "claim", "vc <= 0")
    yield "do not meet the conditions", changed(found, found.counterexample, "conditions", ["functions > 2"])
    yield "other kind of hunt", changed(found, found.counterexample, "verdict", "optimal")


KINDS = [of_schema, of_witnesses, of_proofs, of_other_documents]


def test_each_is_rejected_with_its_cause_and_every_cause_occurs(monkeypatch):
    raised_at = set()

    def note(self, *arguments):
        frame = sys._getframe(1)
        raised_at.add((Path(frame.f_code.co_filename).resolve(), frame.f_lineno))
        Exception.__init__(self, *arguments)

    monkeypatch.setattr(faults.Rejected, "__init__", note)
    for kind in KINDS:
        for words, forgery in kind():
            verdict = b.verify(forgery.document, forgery.table, strict=False)
            assert not verdict and words in repr(verdict), (words, verdict)
    b.verify(json.loads(b.portfolio(TWO).to_json()), THREE, strict=False)  # This one fails a `require`.
    places = {
        (path.resolve(), node.lineno)
        for path in FOLDER.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "Rejected"
    }
    assert places - raised_at == set()


@pytest.mark.parametrize(
    "frame",
    [
        "[JUNK]",
        '{"format": 1, "instance": {}, "results": [JUNK]}',
        '{"format": 1, "instance": {}, "results": [], "more": [JUNK]}',
        b.portfolio("needle:2").to_json().replace('"arms": ["x1"', '"arms": [JUNK, "x1"'),
    ],
    ids=["alone", "as results", "under a foreign key", "in a witness"],
)
def test_junk_is_refused_before_it_is_built(frame):
    """As Python's lists, the junk would take over twenty times the size of its text."""
    text = frame.replace("JUNK", ",".join(["[]"] * 1_000_000))
    b.verify(b.portfolio("needle:2"), strict=False)
    tracemalloc.start()
    try:
        is_refused = not b.verify(text, strict=False)
    except b.InputError:
        is_refused = True
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert is_refused and peak < 5 * len(text)


def test_what_is_past_a_limit_is_refused(run, tmp_path, monkeypatch):
    (tmp_path / "r.json").write_text(run("compute steiner:2 -m zero-teaching --certify --json").out)
    with monkeypatch.context() as patch:
        patch.setattr("banditdim.solver.verify.parsing.CONTAINER_LIMIT", 10)
        assert run("verify r.json").refuses("limit of 10 lists and objects")
        (note,) = b.zero_teaching("steiner:2", certify=True).notes
        assert "too long" in note
    with (tmp_path / "r.json").open("wb") as file:
        file.truncate(limits.BYTE_LIMIT + 1)
    assert run("verify r.json").refuses("limit of 1,000,000,000 bytes")


def test_deep_nesting_never_passes_and_never_crashes():
    """How deep a JSON reader goes depends on the version of Python. Past that, the text is refused unread."""
    with suppress(b.InputError):
        assert not b.verify('{"format": 1, "arms": ' + "[" * 100_000 + "]" * 100_000 + "}", strict=False)
