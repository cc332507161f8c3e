"""What names and cells say in words. A name counts only if it says so plainly: `mean-shift` is no mean."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import Literal, TypeAlias

Direction: TypeAlias = Literal["lower", "higher"]

_AVERAGE = "mean|average|avg|median|total|sum|geomean"
_SUMMARY = re.compile(
    r"(?:(?:grand|overall|row|column|arithmetic|geometric|harmonic|weighted|macro|micro|virtual) )?"
    rf"(?:(?:{_AVERAGE})s?|subtotal|overall|all|p50|best|best solver|worst|vbs|oracle|max|min|maximum|minimum"
    r"|std|sd|stdev|stddev|std dev|standard deviation|variance|rank|wins"
    r"|mittelwert|durchschnitt|summe|gesamt|moyenne|somme|promedio|média|suma|soma|totale|среднее|итого|平均|合计|合計)"
    r"(?: (?:over|of|across|on|test|train|score|rank|accuracy|acc|error|time|value|result)\b.*)?"
    rf"|(?:{_AVERAGE}) (?:all|\d+ ).*|\w\w+ (?:mean|average|avg|total)"
)
_COUNT = re.compile(
    r"(?:n|num|no|number of|nr) [^\W\d]{3,}|[^\W\d]+ (?:id|count)"
    r"|id|index|idx|number|count|seed|size|samples|features|classes|instances|attributes|dimensions?"
)
_HYPERPARAMETER = re.compile(
    r"params?|parameters|params? \D.*|learning rate|batch size|weight decay|max depth|epochs"
)
_SPREAD = {"std", "sd", "stdev", "stddev", "sem", "stderr", "ci", "ci95"}
_LOWER = {
    *("error", "errors", "err", "loss", "losses", "logloss", "cost", "costs", "regret", "perplexity"),
    *("time", "times", "runtime", "runtimes", "walltime", "cputime", "latency", "duration", "elapsed"),
    *("seconds", "secs", "rmse", "mse", "mae", "mape", "par10", "par2", "minimize"),
    *(
        "fehler",
        "laufzeit",
        "zeit",
        "kosten",
        "erreur",
        "erreurs",
        "temps",
        "coût",
        "tiempo",
        "costo",
        "erro",
    ),
}
_HIGHER = {
    "accuracy",
    "acc",
    "auc",
    "auroc",
    "precision",
    "recall",
    "r2",
    "throughput",
    "speedup",
    "maximize",
}
_NOT_A_MEASURE = re.compile(r"\b(?:time (?:series|steps?|stamps?)|real time|cost (?:sensitive|aware))\b")

_MAY_QUALIFY = {"error", "time", "cost", "loss"}
_AFTER_A_MEASURE = {
    *("rate", "rates", "values", "results", "table", "matrix", "data", "scores", "summary", "final", "copy"),
    *(
        "by",
        "per",
        "of",
        "on",
        "for",
        "in",
        "vs",
        "all",
        "mean",
        "test",
        "train",
        "val",
        "s",
        "ms",
        "seconds",
    ),
}

METRIC_HEADINGS = {"metric", "metrics", "metric name", "measure", "unit", "units"}
STATUS_HEADINGS = {
    *("status", "state", "run status", "runstatus", "exit status", "exit code", "return code", "outcome"),
    *("success", "solved", "finished", "failed", "timeout", "timed out"),
}
NOTE_HEADINGS = {"note", "notes", "remark", "remarks", "comment", "comments", "description", "reference"}
SUCCESSES = {
    "ok",
    "finished",
    "complete",
    "completed",
    "success",
    "succeeded",
    "done",
    "solved",
    "sat",
    "unsat",
}
FAILURES = {
    *("fail", "failed", "failure", "error", "crash", "crashed", "timeout", "time out", "timed out", "memout"),
    *("oom", "killed", "aborted", "cancelled", "canceled", "pruned", "running", "diverged", "invalid"),
}
PAIR_DOES_NOT_HOLD = {
    "survived",
    "alive",
    "lived",
    "no coverage",
    "not covered",
    "uncovered",
    "missed",
    "pass",
    "passed",
    "false",
}
UNKNOWN_LABELS = {"na", "n/a", "nan", "null", "#n/a", "?", "unknown", "missing", "variable", "varies", "n.d."}


@lru_cache(maxsize=1024)
def plain(name: str) -> str:
    """In lower case, with single spaces between its words, and nothing in brackets.

    >>> plain("meanFitTime (s)"), plain("svm_std")
    ('mean fit time', 'svm std')
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"\(.*\)|\[.*\]", " ", name))
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def is_summary(name: str) -> bool:
    return bool(_SUMMARY.fullmatch(plain(name)))


def kind_of_name(name: str) -> str | None:
    """What the name says that its line holds, if that is no reward."""
    words = plain(name).split()
    if is_summary(name):
        return "a summary"
    if len(words) > 1 and _SPREAD.intersection((words[0], words[-1])):
        return "a spread"
    if _COUNT.fullmatch(plain(name)) or re.fullmatch(r"# ?[^\W\d]*", name):
        return "a count or an id"
    return "a hyperparameter" if _HYPERPARAMETER.fullmatch(plain(name)) else None


def measure_words(name: str) -> list[str]:
    return _NOT_A_MEASURE.sub("", plain(name)).split()


def direction_of(name: str) -> Direction | None:
    """Which is better, if the name says so. The negative of a loss is no loss."""
    words = set(measure_words(name))
    if words & _LOWER and not words & _HIGHER:
        return "higher" if words & {"neg", "negative", "negated"} else "lower"
    return "higher" if words & _HIGHER and not words & _LOWER else None


def names_a_file_of_costs(name: str) -> bool:
    """A word such as "error" may only qualify the next, as in `error-analysis`, but not in `error-rates`."""
    words = measure_words(name.partition(".")[0])
    qualifiers = {
        word
        for word, following in pairwise(words)
        if word in _MAY_QUALIFY and following.isalpha() and following not in _AFTER_A_MEASURE
    }
    return direction_of(" ".join(word for word in words if word not in qualifiers)) == "lower"


def is_a_metric(name: str) -> bool:
    """Or a unit."""
    units = {"ns", "us", "µs", "ms", "s", "min", "h", "kb", "mb", "gb", "f1"}
    return direction_of(name) is not None or plain(name) in units


def is_only_a_cost(name: str) -> bool:
    """As `fit_time` is, and the arm `hinge-loss` is not."""
    stages = {
        "fit",
        "train",
        "training",
        "test",
        "val",
        "eval",
        "run",
        "wall",
        "cpu",
        "total",
        "mean",
        "s",
        "ms",
    }
    return set(measure_words(name)) - stages <= _LOWER


def series_of(name: str) -> str | None:
    """What the name shares with others that differ from it only in a number, as x1 does with x2."""
    stem, count = re.subn(r"\d+", "#", name)
    return stem if count else None
