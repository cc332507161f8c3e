"""Measure the example table: scikit-learn classifiers on tasks cut from its bundled data sets.

    uv run --group examples python examples/measure_classifiers.py

A cell is the error of five-fold cross-validation. A cost is the number of milliseconds that a fit took on
average, so the costs differ between machines.
"""

import csv
import warnings
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import datasets
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier


def classifiers() -> dict[str, Any]:
    return {
        **{f"logistic-C{c}": LogisticRegression(C=c, max_iter=500) for c in (0.01, 1, 100)},
        **{f"svm-C{c}-g{g}": SVC(C=c, gamma=g) for c in (1, 30) for g in (0.003, 0.03, 0.3)},
        **{f"knn-{k}": KNeighborsClassifier(k) for k in (1, 5, 15)},
        **{f"tree-{d}": DecisionTreeClassifier(max_depth=d, random_state=0) for d in (2, 4, 8)},
        "forest": RandomForestClassifier(50, random_state=0),
        "extra-trees": ExtraTreesClassifier(50, random_state=0),
        "naive-bayes": GaussianNB(),
        "lda": LinearDiscriminantAnalysis(),
        "lda-shrunk": LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.3),
    }


def tasks() -> Iterator[tuple[str, Any, Any]]:
    """Whole data sets, then harder tasks that see only some of the features."""
    for name, width in (("iris", 2), ("wine", 3), ("breast_cancer", 5), ("diabetes", 4), ("digits", 16)):
        features, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
        labels = labels > np.median(labels) if name == "diabetes" else labels
        yield name, features, labels
        for start in range(0, features.shape[1] - width + 1, width):
            yield f"{name}-features-{start}-{start + width - 1}", features[:, start : start + width], labels
    features, labels = datasets.load_digits(return_X_y=True)
    for pair in combinations((1, 2, 3, 5, 7, 8, 9), 2):
        rows = np.isin(labels, pair)
        yield f"digits-{pair[0]}-vs-{pair[1]}-top-rows", features[rows, :16], labels[rows]


def main() -> None:
    warnings.simplefilter("ignore")
    models, folds = classifiers(), StratifiedKFold(5, shuffle=True, random_state=0)
    errors, seconds = [["task", *models]], {name: list[float]() for name in models}
    for task, features, labels in tasks():
        errors.append([task])
        for name, model in models.items():
            scores = cross_validate(make_pipeline(StandardScaler(), model), features, labels, cv=folds)
            errors[-1].append(f"{1 - scores['test_score'].mean():.4f}")
            seconds[name].append(scores["fit_time"].mean())
    costs = [["arm", "cost"], *([name, f"{1000 * np.mean(own):.1f}"] for name, own in seconds.items())]
    for file, rows in (("classifiers.csv", errors), ("costs.csv", costs)):
        with Path(__file__).with_name(file).open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main()
