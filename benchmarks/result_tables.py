"""Public tables of results, in groups by how much the rule for new tasks owes to them."""

import json
import tarfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

import banditdim

_FLAML = {"long": "task,params,result", "aggregate": "mean", "missing": "worst"}
_TUNING: dict[str, dict[str, Any]] = {
    "tables/svm-accuracy.csv": {},
    "tables/adaboost-accuracy.csv": {},
    "tables/tsml-accuracy.csv": {},
    "tables/oboe-errors.csv": {"minimize": True},
}
_OTHERS: dict[str, dict[str, Any]] = {
    "tables/openml-weka-2017.arff": {},
    "tables/dl4tsc-ucr-128.csv": {"long": "dataset_name,classifier_name,accuracy", "aggregate": "mean"},
    "tables/kasba-ari.csv": {},
    "tables/flaml-lgbm.csv": _FLAML,
    "tables/flaml-rf.csv": _FLAML,
    "tables/flaml-xgboost.csv": _FLAML,
    "aslib/SAT11-HAND": {},
    "aslib/CSP-Minizinc-Obj-2016": {},
}
_PUBLICATIONS = "tsml_eval/publications/y2023"


@dataclass(frozen=True)
class Named:
    name: str
    table: banditdim.FunctionClass

    @classmethod
    def of(cls, name: str, read: banditdim.FunctionClass, **options: Any) -> "Named":
        """Equal rows are merged, since a copy of a held-out row would give its answer away."""
        return cls(name, banditdim.load(np.asarray(read), minimize=read.minimize, missing="worst", **options))

    @property
    def pulls(self) -> list[int]:
        """4, 8 and 16, or the two or three largest powers of two that leave a third of the arms untried."""
        return [pulls for pulls in (2, 4, 8, 16) if 3 * pulls <= 2 * len(self.table.arms)][-3:]


def tuning_tables(data: Path) -> list[Named]:
    """The three models were joined with these in view."""
    return _read(data, _TUNING)


def other_tables(data: Path) -> list[Named]:
    """The constants of one of the three models were picked on these."""
    return _read(data, _OTHERS)


def _read(data: Path, options_of: dict[str, dict[str, Any]]) -> list[Named]:
    return [Named.of(Path(name).stem, banditdim.load(data / name, **options_of[name])) for name in options_of]


def fresh_tables(packages: Path) -> Iterator[Named]:
    """Nothing was tuned on these. They are read from two archives as PyPI serves them."""
    with zipfile.ZipFile(packages / "tsml_eval-0.6.0-py3-none-any.whl") as wheel:
        yield Named.of("tser-rmse", _regressors(wheel), normalize="range")
        yield Named.of("clustering-ari", _clusterers(wheel))
    with tarfile.open(packages / "auto-sklearn-0.15.0.tar.gz") as archive:
        for metric in ("balanced_accuracy", "log_loss", "roc_auc"):
            folder = f"auto-sklearn-0.15.0/autosklearn/experimental/{metric}"
            member = archive.extractfile(f"{folder}/askl2_training_data.json")
            assert member is not None
            yield Named.of(f"askl2-{metric}", banditdim.load(json.load(member)["y_values"], minimize=True))


def _rows_in(wheel: zipfile.ZipFile, name: str) -> dict[str, list[float]]:
    cells = np.loadtxt(BytesIO(wheel.read(name)), str, delimiter=",", skiprows=1)
    return {row[0]: row[1:].astype(float).tolist() for row in cells}


def _regressors(wheel: zipfile.ZipFile) -> banditdim.FunctionClass:
    """The mean error over the resamples, on the data sets that every regressor has."""
    folders = tuple(f"{_PUBLICATIONS}/tser_archive_expansion/results/5.{part}/" for part in ("A.2", "B", "C"))
    file_of = {Path(name).name: name for name in sorted(wheel.namelist()) if name.startswith(folders)}
    columns = [_rows_in(wheel, name) for name in file_of.values() if name.endswith("_rmse.csv")]
    tasks = sorted(set.intersection(*map(set, columns)))
    return banditdim.load([[np.mean(column[task]) for column in columns] for task in tasks], minimize=True)


def _clusterers(wheel: zipfile.ZipFile) -> banditdim.FunctionClass:
    """k-means and k-medoids, each with ten distances."""
    folder = f"{_PUBLICATIONS}/distance_based_clustering/results"
    means, medoids = (_rows_in(wheel, f"{folder}/{part}/normalised/TEST_ari.csv") for part in ("5.1", "5.2"))
    return banditdim.load([means[task] + medoids[task] for task in means])
