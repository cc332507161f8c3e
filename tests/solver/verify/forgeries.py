"""For each condition that `verify` tests, a document that breaks that condition alone."""

import json
from dataclasses import dataclass
from functools import partial

import banditdim as b
from banditdim.instances.function_class import ranked_table
from banditdim.solver.documents.values import plain
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.results.result import instance_of

PATH = [[1, 1, 0], [0, 1, 1]]
BIT, TWO, THREE = [[0], [1]], [[1, 0], [0, 1]], [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
FOUR = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
SQUARE, DOUBLED = [[0, 0], [0, 1], [1, 0], [1, 1]], [[2, 0], [0, 2]]
SIGNPOST = [[0, 9, 0, 0], [1, 0, 9, 0], [2, 0, 0, 9]]
STAIRS = [[9, 8, 0], [0, 9, 7], [5, 0, 9]]


@dataclass
class Forgery:
    """If it `is_false`, the definition puts the value outside the bounds of its one result."""

    document: dict
    table: b.FunctionClass
    is_false: bool = False


def step(rule, *cases, **arguments):
    return {"rule": rule, **arguments, **({"cases": cases} if cases else {})}


def flattened(root):
    """The steps of a proof, each after its cases. One that is shared stands once."""
    steps, places = [], {}

    def place_of(step):
        if step is not None and id(step) not in places:
            cases = [place_of(case) for case in step.get("cases", ())]
            places[id(step)] = len(steps)
            steps.append(step | {"cases": cases} if cases else step)
        return places.get(id(step))

    place_of(root)
    return steps


def entry(measure, bounds, witness, proof=None, side=None, **parameters):
    lower, upper = map(str, bounds if isinstance(bounds, tuple) else (bounds, bounds))
    given = {name: "0" for name in MEASURES[measure].takes if name not in ("prior", "costs")}
    given |= {
        name: value if name in ("prior", "reference", "costs") else str(value)
        for name, value in parameters.items()
    }
    side = side or ("upper" if MEASURES[measure].is_maximum else "lower")
    return {
        "measure": measure,
        "parameters": given,
        **{"status": "optimal" if lower == upper else "bounded", "value": lower if lower == upper else None},
        **{
            "lower": lower,
            "upper": upper,
            "proof": {"lower": "search", "upper": "search"},
            "witness": witness,
        },
        "refutations": {side: proof if isinstance(proof, list) else flattened(proof)} if proof else {},
    }


def forged(rows, *claim, is_false=True, options=None, **settings):
    table = b.load(rows, **options or {})
    document = {
        "format": 1,
        "instance": plain(instance_of(ranked_table(table))),
        "results": [entry(*claim, **settings)],
    }
    return Forgery(document, table, is_false)


def changed(found, table, path, value):
    """A true document, with a value put at a dotted path; or changed by a function of the old one."""
    document = place = json.loads(found.to_json())
    *keys, last = (int(key) if key.isdigit() else key for key in path.split("."))
    for key in keys:
        place = place[key]
    place[last] = value(place[last]) if callable(value) else value
    return Forgery(document, b.load(table))


def true_entry(measure, rows, **parameters):
    return json.loads(b.compute(rows, measure, certify=True, **parameters)[measure].to_json())["results"][0]


def arms(*numbers):
    return [f"x{number}" for number in numbers]


def pull(arm, **replies):
    return {"arm": f"x{arm}", "replies": {reply[2:]: node for reply, node in replies.items()}}


def of_witnesses():
    cover, one, name = {"arms": arms(1, 3)}, {"function": "f1"}, {"answer": "x1"}
    halves = {"arm_weights": {"x1": "1/2", "x2": "1/2"}, "function_weights": {"f1": "1/2", "f2": "1/2"}}
    yield "nothing in the witness serves", forged(TWO, "portfolio", 1, {"arms": arms(1)})
    yield "weight above 1", forged(PATH, "portfolio", 2, cover | {"function_weights": {"f1": "1", "f2": "1"}})
    weights = {"function_weights": {"f1": "2", "f2": "2", "f3": "-1"}}
    yield (
        "weight is negative",
        forged([[1, 0, 0], [0, 1, 0], [1, 1, 0]], "portfolio", 3, {"arms": arms(1, 2, 3)} | weights),
    )
    weights = {"function_weights": {"f3": "2"}}
    yield "asks for nothing", forged([*PATH, [0, 0, 0]], "zero-teaching", 2, cover | weights)
    sure = {"arm_weights": {"x1": "1", "x2": "1"}, "function_weights": {"f1": "1"}}
    yield "do not sum to 1", forged(TWO, "level-set-volume", 1, sure)
    yield "not of zeros and ones", forged(DOUBLED, "maximin-volume", "1/2", halves, is_false=False)
    sets = {"sets": [{"arms": arms(1), "weight": "1"}]}
    yield "too seldom", forged(TWO, "randomized-zero-teaching", 1, sets, delta=0.25)
    yield "a function is left out", forged(TWO, "covering-number", 2, {"functions": ["f1"]}, is_false=False)
    yield (
        "a function is listed twice",
        forged(TWO, "covering-number", 2, {"functions": ["f1"] * 2}, is_false=False),
    )
    yield "stops before", forged(THREE, "max-queries", 2, {"tree": pull(1, on0=pull(2, on0=name))})
    yield "has no branch", forged(THREE, "max-queries", 2, {"tree": pull(1, on0=pull(2))})
    yield "does not identify", forged(SQUARE, "membership-queries", 1, {"tree": pull(1, on0=one, on1=one)})
    trees = {"trees": [{"tree": name, "weight": "1"}]}
    yield "expected loss", forged(TWO, "randomized-query-complexity", 0, trees, epsilon=0.25)
    yield "pattern does not occur", forged(TWO, "vc", 2, {"arms": arms(1, 2)})
    full = pull(1, on0=pull(2, on0=one, on1=one), on1=pull(2, on0=one, on1=one))
    yield "does not follow the path", forged(TWO, "littlestone", 2, {"tree": full})
    yield (
        "order leaves out",
        forged(
            SQUARE, "recursive-teaching", 1, {"teaching_sets": [one | {"arms": arms(1)}], "functions": ["f1"]}
        ),
    )
    yield "on one of the arms alone", forged(TWO, "star", 2, one | {"arms": arms(1, 2)})
    yield "already decide", forged(TWO, "eluder", 2, one | {"arms": arms(1, 2)})
    yield (
        "not a whole number of 1",
        forged(BIT, "disagreement", "2/3", one | {"radius": "3/2", "arms": arms(1)}),
    )
    yield "not in dispute", forged(TWO, "disagreement", 2, one | {"radius": "1", "arms": arms(1, 2)})
    yield "an arm is listed twice", forged(BIT, "disagreement", 2, one | {"radius": "1", "arms": arms(1, 1)})


def of_results():
    true = partial(changed, b.portfolio(TWO), TWO)
    both, tree = {"arms": arms(1, 2)}, {"arms": arms(1)}
    yield "hash differs", true("instance.sha256", "0")
    yield "another direction", true("instance.options", {"minimize": True})
    yield "counts of functions", true("instance.arms", 3)
    yield "above the upper", forged(TWO, "extended-teaching", (3, 2), {})
    yield "status does not fit", true("results.0.status", "bounded")
    yield "value does not fit", true("results.0.value", "1")
    yield "contradicts the bounds", forged(TWO, "extended-teaching", 2, tree)
    yield "does not prove the upper", forged(TWO, "portfolio", 1, both)
    yield "parameters are [epsilon, relative]", true("results.0.parameters.gamma", "1")
    yield "a parameter is negative", forged(TWO, "dec", (0, 1), {}, gamma=-1, is_false=False)
    sets = {"sets": [{"arms": arms(1), "weight": "1"}]}
    yield "delta is 1", forged(TWO, "randomized-zero-teaching", 1, sets, delta=1, is_false=False)
    yield "relative is above 1", forged(TWO, "portfolio", 1, tree, relative=2, is_false=False)
    yield "has missing cells", forged([[1, None]], "dec", 0, {}, options={"missing": "worst"}, is_false=False)
    yield (
        "needs exact replies",
        forged(TWO, "membership-queries", 1, tree, options={"resolution": 1}, is_false=False),
    )


def of_sweeps():
    curve, grid = b.sweep(STAIRS), b.sweep(STAIRS, "max-queries", epsilon=[0, 1])
    on_curve, on_grid = partial(changed, curve, STAIRS), partial(changed, grid, STAIRS)

    def unlinked(steps):
        return [{key: part for key, part in each.items() if key != "until"} for each in steps]

    def by_search(steps):
        proof = {"lower": "search", "upper": "certificate"}
        return [each | {"proof": proof, "witness": {"arms": each["witness"]["arms"]}} for each in steps]

    yield "another measure", on_grid("measure", "haystack")
    yield "not the one among", on_grid("steps.1.epsilon", "1/2")
    yield "rising order", on_grid("steps", lambda steps: steps[::-1])
    yield "other than epsilon", on_grid("steps.1.parameters.relative", "1/1000")
    yield "does not start at", on_curve("steps", lambda steps: steps[1:])
    yield "one arm comes to suffice", on_curve("steps", lambda steps: by_search(unlinked(steps[:-1])))
    yield "one ends where no other", on_curve("steps.0.until", "1/2")
    cut = on_curve("steps", lambda steps: unlinked(steps[::2]))
    yield "weight above 1", cut


def of_regret_and_noise():
    def trees(tree):
        return {"trees": [{"tree": tree, "weight": "1"}], "functions": ["f1"]}

    def allocation(rows, name, bounds, *entries, **more):
        return forged(rows, name, bounds, {"allocations": list(entries)}, **more)

    answer = {"answer": "x1"}
    deep = pull(1, on1=answer, on0=pull(2, on1={"answer": "x2"}, on0={"answer": "x3"}))
    yield "past the horizon", forged(THREE, "minimax-regret", (0, 2), trees(deep), horizon=1, is_false=False)
    yield (
        "whole number of pulls",
        forged(TWO, "minimax-regret", (0, "1/4"), {}, horizon="1/4", is_false=False),
    )
    even = {"pulls_of_each_arm": 1}
    yield (
        "not a probability",
        forged(DOUBLED, "noisy-query-complexity", (0, 2), even, epsilon=1, is_false=False),
    )
    guess = {"learners": [{"states": [answer, {"arm": "x1", "next": {"1": 0}}], "weight": "1"}]}
    noisy = [[0.6, 0.4], [0.4, 0.6]]
    yield (
        "no state for a draw",
        forged(noisy, "noisy-query-complexity", (0, 1), guess, epsilon=0.08, is_false=False),
    )
    one, other = ({"function": f"f{i}", "answer": f"x{i}", "pulls": {"x1": "2"}} for i in (1, 2))
    yield "do not tell", allocation(TWO, "characteristic-time", 0, one | {"pulls": {}}, other | {"pulls": {}})
    yield (
        "not the cost of its pulls",
        allocation(TWO, "characteristic-time", (0, 2), one | {"value": "1"}, other, is_false=False),
    )


def of_choices():
    costs = dict(zip(arms(1, 2, 3), (1, 2, 4), strict=True))
    sized = partial(changed, b.choose(STAIRS, size=2, folds=3), STAIRS)
    priced = partial(changed, b.choose(STAIRS, epsilon=1, costs=costs), STAIRS)
    evaluated = partial(changed, b.choose(STAIRS, evaluate=arms(1, 2, 3)), STAIRS)
    without_an_objective = changed(b.choose(STAIRS, epsilon=1), STAIRS, "objective", None)
    without_an_objective.document.update(
        status=None, lower=None, upper=None, tie_break=None, in_every_optimum=[]
    )
    yield "do not attain", sized("tie_break", lambda old: old | {"lower": "0", "upper": "0"})
    yield "status does not fit", sized("status", "bounded")
    worse = changed(
        b.choose(STAIRS, evaluate=arms(1, 2)),
        STAIRS,
        "greedy",
        json.loads(b.choose(STAIRS, size=2).to_json())["greedy"],
    )
    worst = worse.document["epsilon"]
    worse.document.update(objective="epsilon", status="optimal", lower=worst, upper=worst)
    yield "greedy beats", worse
    yield "a figure is not", sized("held_out.chosen.mean_regret", "0")
    yield "a size is not", sized("greedy.size", 1)
    yield "a cost is not", priced("single_best.cost", "0")
    yield "other tasks are let go", sized("let_go", ["f1"])
    yield "served otherwise", sized("tasks.0.regret", "7")
    yield "do not meet the conditions", sized("conditions.size", 1)
    yield "a figure is not", sized("gap_closed", "7")
    yield "a figure is not", sized("order.0.mean_regret", "7")
    yield "a figure is not", sized("held_out.chosen.difference.mean", "7")
    yield "a figure is not", sized("held_out.greedy.curve", ["7"])
    yield "order is of other arms", sized("order", lambda order: order[:1])
    yield (
        "more pulls",
        changed(
            b.choose(STAIRS, size=2, folds=3, adaptive=True),
            STAIRS,
            "held_out.folds.0.adaptive_arms.0",
            lambda arms: arms * 2,
        ),
    )
    yield "do not part the tasks", sized("held_out.repeats", 2)
    yield "fold's order is of other", sized("held_out.folds.0.arms", lambda arms: arms[:1])
    yield "other tasks are left out", sized("held_out.left_out", ["f1"])
    yield "every optimum has", sized("in_every_optimum", arms(1, 2, 3))
    yield "does not fit the conditions", without_an_objective
    yield "there is no objective", evaluated("status", "optimal")
    worst = {"objective": "size", "status": "optimal", "lower": "2", "upper": "2"}
    yield "tie-break is not", sized("tie_break", worst)


def of_cover_proofs():
    path = partial(forged, PATH, "portfolio", 2, {"arms": arms(1, 3)})
    sets = {"sets": [{"arms": arms(1, 2, 3), "weight": "1"}]}
    spared = partial(forged, THREE, "randomized-zero-teaching", 3, sets, delta="1/3")
    first = {"rows": [0], "weights": [1]}
    yield "counting leaves room for a cover", path(step("count"))
    yield "weights leave room for a cover", path(step("weights", **first))
    yield (
        "not left has a weight",
        forged(
            [*PATH, [0, 0, 0]],
            "zero-teaching",
            2,
            {"arms": arms(1, 3)},
            step("weights", rows=[2], weights=[1]),
        ),
    )
    yield "two weights", spared(step("weights", rows=[0, 1, 2] * 2, weights=[1] * 6))
    yield "a dropped column", path(step("weights", None, drop=[1], **first))
    yield "that is not left", path(step("reduce", None, moves=[["column", 1, 1]]))
    yield "misses a row of its own", path(step("reduce", None, moves=[["column", 1, 0]]))
    yield "can be spared", spared(step("reduce", None, moves=[["take", i, i] for i in range(3)]))
    yield "has another column", path(step("reduce", None, moves=[["take", 0, 0]]))
    yield "do not add up", spared(step("split", None, None, None, groups=[[0], [1], [2]], sizes=[1] * 3))
    yield "groups leave room", path(step("split", None, groups=[[0]], sizes=[1]))
    yield "share a column", path(step("split", None, None, groups=[[0], [1]], sizes=[1, 1]))
    yield "are no clauses", spared(step("cores", cores=[[1], [2], [3]], clauses=[]))
    yield "cores leave room", path(step("cores", cores=[[1, 2]], clauses=[]))
    triple = partial(forged, [[1, 0, 0], [1, 1, 0]], "portfolio", 2, {"arms": arms(1, 2)})
    yield "a variable twice", triple(step("cores", cores=[[1, 1], [5]], clauses=[]))
    yield "not paid for", path(step("cores", cores=[[1, 2], [2, 3]], clauses=[]))
    yield "does not follow", path(step("cores", cores=[[1], [3]], clauses=[[-2]]))
    yield "is no symmetry", path(step("branch", None, None, column=0, symmetries=[[[0, 1]]]))
    twice = step("branch", None, None, column=0, symmetries=[[[0, 1], [0, 1]]])
    yield "cycles overlap", forged(TWO, "portfolio", 2, {"arms": arms(1, 2)}, twice, is_false=False)
    yield "a case is missing", path(step("branch", None, column=0))
    yield "two different claims", path(step("branch", *[step("count")] * 2, column=0))
    yield "not an earlier step", path([{"rule": "reduce", "moves": [], "cases": [0]}] * 2)


def of_tree_proofs():
    yield "one leaf", forged(PATH, "max-queries", 2, {"arms": arms(1, 3)}, step("count"))
    yield "an arm has no reply", forged(SIGNPOST, "max-queries", 3, {"arms": arms(2, 3, 4)}, step("count"))
    needles = partial(forged, FOUR, "max-queries", 4, {"arms": arms(1, 2, 3, 4)}, is_false=False)
    signpost = partial(forged, SIGNPOST, "max-queries", 3, {"arms": arms(2, 3, 4)})
    pairs = [[0, 1], [1, 2], [0, 2]]
    yield "keeps no hard set", signpost(step("hard-sets", *(step("count") for _ in pairs), sets=pairs))
    inner = step("hard-sets", None, sets=[[0, 3]])
    yield "a row that is not left", needles(step("hard-sets", inner, sets=[[0, 1, 2]]))
    yield (
        "there is no hard set",
        forged(SQUARE, "membership-queries", 2, {"arms": arms(1, 2)}, step("hard-sets"), is_false=False),
    )
    first, last = {"answer": "x1"}, {"answer": "x3"}
    yield (
        "where no pull is left",
        forged(
            PATH,
            "query-complexity",
            1,
            {"tree": pull(1, on1=first, on0=last)},
            step("hard-sets", None, sets=[[0]]),
        ),
    )
    one, other = {"answer": "x1"}, {"answer": "x2"}

    def random(depth, tree, epsilon, *entries):
        witness, proof = {"trees": [{"tree": tree, "weight": "1"}]}, step("values", entries=list(entries))
        return forged(DOUBLED, "randomized-query-complexity", depth, witness, proof, epsilon=epsilon)

    yield "entries leave room", random(1, pull(1, on2=one, on0=other), 1)
    yield "lose less than an entry", random(1, pull(1, on2=one, on0=other), 1, [[0, 1], 0, "2"])
    yield (
        "a learner may lose less",
        random(2, pull(1, on2=one, on0=pull(2, on2=other)), 0.5, [[0, 1], 1, "1"]),
    )


def of_haystack_proofs():
    needles = partial(forged, TWO, "haystack", 1, {"functions": ["f1"]})
    free = {"unit": 1, "arms": [], "weights": []}
    yield "a larger set", needles(step("weights", **free))
    yield "a dropped row", needles(step("weights", step("weights", **free), drop=[0], take=[], **free))
    yield "a reply is left out", needles(step("replies", arm=0, replies=[]))
    rest = step("range", step("weights", unit=1, arms=[0, 1], weights=[1, 1]), step("weights", **free), at=2)
    proof = step("weights", rest, drop=[], take=[2], **free)
    yield (
        "without a taken row",
        forged([*TWO, [1, 1]], "haystack", "3/2", {"functions": ["f1", "f2", "f3"]}, proof),
    )


def of_dimension_proofs():
    none = {"function": "f1", "arms": []}
    both, count = partial(step, "each", rows=[0, 1]), step("count")
    yield "a row is left out", forged(BIT, "star", 0, none, step("each", rows=[]))
    yield "room for more arms", forged(SQUARE, "vc", 1, {"arms": arms(1)}, count)
    yield "long enough", forged(BIT, "eluder", 0, none, both(*(step("count", None, arms=[0]) for _ in BIT)))
    yield "can come next", forged(BIT, "eluder", 0, none, both(None, None))
    leaf = {"tree": {"function": "f1"}}
    yield "deep enough", forged(BIT, "littlestone", 0, leaf, step("count", None, arms=[0], labels=[0]))
    yield "on both sides", forged(BIT, "littlestone", 0, leaf, count)
    yield "too many arms", forged(BIT, "extended-teaching", 0, {}, step("label", None, None, arm=0))
    yield "two rows agree", forged(BIT, "extended-teaching", 0, {}, count)
    yield "more arms in dispute", forged(BIT, "disagreement", 0, none | {"radius": "1"}, both(None, None))


def of_relations():
    def teaching(chain, result):
        return forged(
            THREE, "teaching", 2, {"teaching_sets": []}, step("relation", chain=chain, result=result)
        )

    def portfolio(lent, **parameters):
        proof = step(
            "relation", chain=["max-queries", "portfolio"], result=true_entry("max-queries", THREE, **lent)
        )
        return forged(THREE, "portfolio", 3, {"arms": arms(1, 2, 3)}, proof, **parameters)

    chain = ["recursive-teaching", "teaching"]
    yield "other ends", teaching(chain, true_entry("star", THREE))
    yield "no known relation", teaching(["star", "teaching"], true_entry("star", THREE))
    yield "is weaker", teaching(chain, true_entry("recursive-teaching", THREE))
    yield (
        "has no proof",
        teaching(chain, entry("recursive-teaching", (2, 3), {"teaching_sets": [], "functions": ["f1"]})),
    )
    yield "parameters differ", portfolio({}, epsilon=1)
    yield "a plain ε", portfolio({"relative": 0.5}, relative=0.5, is_false=False)
    chain = ["query-complexity", "portfolio"]
    crossed = [[0.5, 0], [0.5, 1], [0, 0.5], [1, 0.5]]  # Two pulls are needed, though two arms cover it.
    lent = step("relation", chain=chain, result=true_entry("portfolio", crossed))
    yield (
        "needs a 0/1 table",
        forged(crossed, "query-complexity", 1, {"arms": arms(1, 2)}, lent, side="upper"),
    )
    easy = true_entry("expected-max-queries", THREE, prior={"f1": 1})
    lent = step("relation", chain=["haystack", "expected-max-queries"], result=easy)
    yield "under a prior", forged(THREE, "haystack", 1, {"functions": ["f1"]}, lent)


def of_replies():
    def blind(*claim, **settings):
        return forged(TWO, *claim, options={"replies": [["a", "a"], ["a", "a"]]}, is_false=False, **settings)

    yield "needs rewards to be shown", blind("dec", (0, 1), {})
    yield "leave no sure answer", blind("query-complexity", (1, 2), {"arms": arms(1, 2)})
    words = partial(forged, [["a"], ["b"], ["c"]], options={"labels": True}, is_false=False)
    yield "has no rewards", words("portfolio", 1, {"arms": arms(1)})
    yield "more than two labels", words("vc", 1, {"arms": arms(1)})
    pointing = {"replies": [[1, 1, 1], [2, 2, 2], [3, 3, 3]]}
    lender = true_entry("zero-teaching", b.load(THREE, **pointing))
    proof = step("relation", chain=["zero-teaching", "max-queries"], result=lender)
    yield (
        "link needs rewards",
        forged(THREE, "max-queries", 3, {"arms": arms(1, 2, 3)}, proof, options=pointing, is_false=False),
    )


def of_noisy_regret_and_mixtures():
    coins = [[0.6, 0.4], [0.4, 0.6]]
    states = [{"answer": "x1"}, *({"arm": "x1", "next": {"0": place, "1": place}} for place in (0, 1))]
    learners = {"learners": [{"states": states, "weight": "1"}], "function_weights": {"f1": "1"}}
    yield (
        "learner pulls on past",
        forged(coins, "noisy-minimax-regret", (0, 1), learners, horizon=1, is_false=False),
    )
    boxes = [{"function": "f1", "cut": "0"}, {"arm_weights": {"x2": "1"}}]
    half = {"reference": {"f1": "1"}, "function_weights": {"f1": "1"}, "boxes": boxes}
    yield "has no bound", forged(TWO, "mixture-dec", (0, 1), half, gamma=1, reference="worst", is_false=False)


def of_scales():
    halves = {"thresholds": {"x1": "1/2", "x2": "1/2"}}
    yield "pattern of high and low", forged(SQUARE, "fat-shattering", 2, halves, epsilon=0.6)

    def sequence(rows, value, pairs, scale, **settings):
        witness = {"arms": arms(*range(1, len(pairs) + 1)), "pairs": pairs, "scale": scale}
        return forged(rows, "epsilon-eluder", value, witness, **settings)

    yield "scale is below", sequence(BIT, 1, [["f1", "f2"]], "1/2", epsilon=1)
    yield "no more than the scale apart", sequence(BIT, 1, [["f1", "f2"]], "1", epsilon=1)
    yield "far apart before it", sequence(TWO, 2, [["f1", "f2"], ["f1", "f2"]], "1/2")

    chain = step(
        "relation", chain=["vc", "fat-shattering"], result=true_entry("fat-shattering", SQUARE, epsilon=0.6)
    )
    yield "at most 1/2", forged(SQUARE, "vc", 0, {"arms": []}, chain)


def of_findings():
    found = b.hunt("portfolio <= 1 + epsilon", arms=2)
    true = partial(changed, found, found.counterexample)
    yield "do not break the claim", true("claim", "portfolio <= 2")
    yield "other parameters", true("range.parameters.epsilon", "1/2")
    yield "another number of functions", true("functions", 1)
    yield "not within the range", true("range.values", ["0", "2"])
    unbroken = b.hunt("portfolio <= 2", arms=2)
    yield "closest class breaks", changed(unbroken, unbroken.closest, "claim", "portfolio <= 0")
    largest = b.hunt(maximize="portfolio", arms=2)
    yield "give another value", changed(largest, largest.closest, "best", "3")


def of_identification():
    sets = {"labels": True, "unknown": "?"}
    gaps = [["a", "a"], ["b", "?"], ["?", "b"], ["a", "b"]]
    by_class = {"labels": True, "classes": 3}
    square = [[*row, "uv"[row[0]]] for row in SQUARE]
    both = {"arms": arms(1, 2)}

    def on(rows, options, *claim, **settings):
        return forged(rows, *claim, options=options, is_false=False, **settings)

    def key(value, proof=None, witness=both):
        return on(square, by_class, "membership-queries", value, witness, proof)

    def leaf(first, second, *classes):
        return {"functions": [f"f{first}", f"f{second}"], "classes": classes}

    yield "no arm of the witness separates", forged(SQUARE, "membership-queries", 1, {"arms": arms(1)})
    across = pull(2, on0=leaf(1, 3, "u", "v"), on1=leaf(2, 4, "u", "v"))
    yield "at a leaf conflict", key(1, witness={"tree": across})
    misnamed = pull(1, on0=leaf(1, 2, "v"), on1=leaf(3, 4, "v"))
    yield "just what is still possible", key(1, witness={"tree": misnamed})
    listed = on(gaps, sets, "test-cover", (1, 2), both)
    listed.document["results"][0]["inseparable"] = [["f1", "f2"]]
    yield "listed as inseparable", listed

    same_class = step("groups", None, sets=[[0, 1], [0, 2]])
    yield "need not split", on(square, by_class, "test-cover", 2, both, same_class)
    yield "separates every conflict", key(2, step("count"))
    three = [[*row[:2], row[0], row[2]] for row in square]
    four = {"labels": True, "classes": 4}
    yield (
        "a leaf for each row",
        on(three, four, "membership-queries", 3, {"arms": arms(1, 2, 3)}, step("count")),
    )
    yield "keeps no hard set of the key", key(2, step("hard-sets", None, sets=[[0, 2]]))
    crossed = [[*row, "uv"[row[0] ^ row[1]]] for row in SQUARE]

    def on_crossed(value, proof):
        return on(crossed, by_class, "membership-queries", (value, 2), both, proof)

    stray = step("count", rows=[2, 3])
    yield "counted row is not left", on_crossed(2, step("hard-sets", stray, None, sets=[[0, 1], [0, 2]]))
    cube = [[a, b, c, "uv"[a ^ b ^ c]] for a in (0, 1) for b in (0, 1) for c in (0, 1)]
    faces = [[0, 1, 2, 3], [0, 1, 4, 5], [0, 2, 4, 6]]
    outside = step("hard-sets", None, None, sets=[[4, 5], [4, 6]])
    strays = step("hard-sets", outside, None, None, sets=faces)
    yield (
        "hard set of a key has a row",
        on(cube, four, "membership-queries", 3, {"arms": arms(1, 2, 3)}, strays),
    )
    below_zero = step("hard-sets", None, None, sets=[[0, 1], [0, 2]])
    yield "no first pull to rule out", on_crossed(1, below_zero)

    yield "one label in each cell", on(gaps, sets, "star", (0, 2), {"function": "f1", "arms": []})
    yield "takes no classes", on(square, by_class, "star", (0, 2), {"function": "f1", "arms": []})
    lent = true_entry("membership-queries", SQUARE)
    cheap = {"x1": "1/2", "x2": "1/2"}
    chain = step("relation", chain=["membership-queries", "test-cover"], result=lent)
    yield "under costs", on(SQUARE, None, "test-cover", 2, both, chain, costs=cheap | {"x1": "3/2"})
    lent = json.loads(b.teaching(b.load(gaps, **sets), certify=True).to_json())["results"][0]
    chain = step("relation", chain=["teaching", "extended-teaching", "membership-queries"], result=lent)
    yield "link needs one label", on(gaps, sets, "membership-queries", 2, both, chain)


KINDS = [
    of_identification,
    of_scales,
    of_regret_and_noise,
    of_witnesses,
    of_results,
    of_sweeps,
    of_choices,
    of_cover_proofs,
    of_tree_proofs,
]
KINDS += [of_haystack_proofs, of_dimension_proofs, of_relations, of_findings]
KINDS += [of_replies, of_noisy_regret_and_mixtures]
