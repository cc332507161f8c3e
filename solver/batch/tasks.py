"""What a batch has to do: one task for each source and set of options."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

from banditdim.instances.errors import InputError, unknown
from banditdim.instances.files import File
from banditdim.instances.messages import Message
from banditdim.instances.names import names_of
from banditdim.instances.options import READING, Options
from banditdim.instances.sources import files_of
from banditdim.instances.wording import quoted
from banditdim.solver.measures.compute import named
from banditdim.solver.parameters import PARAMETERS, GivenAmounts, Parameters
from banditdim.solver.search.budget import DEFAULT_TIME_LIMIT, Budget, seconds_in

_SETTINGS = ("measures", "time_limit", "solver", "certify", *PARAMETERS, *READING)
_SPELLED_IN_KEY = ("epsilon", "relative", "delta", "gamma", "horizon", "reference", "prior")


@dataclass(frozen=True)
class Task:
    """`expected` holds, for some measures, an interval in which the true value lies."""

    source: str
    options: Options
    measures: tuple[str, ...]
    parameters: Parameters
    time_limit: float
    solver: str | None
    certify: bool
    expected: Mapping[str, tuple[Fraction, Fraction]] = field(default_factory=dict)

    @classmethod
    def of(cls, source: str, settings: Mapping[str, Any]) -> "Task":
        foreign = [name for name in settings if name not in _SETTINGS]
        if foreign:
            raise unknown("option", foreign[0], _SETTINGS)
        names = names_of(settings.get("measures") or ())
        measures = [measure.name for measure in named(names)]
        if "all" in names:
            measures.append("all")
        time_limit = settings.get("time_limit", DEFAULT_TIME_LIMIT)
        solver = settings.get("solver")
        Budget.start(time_limit, solver)  # It refuses a bad limit or solver now, and not once for each task.
        options = Options.of({name: settings.get(name) for name in READING})
        parameters = Parameters.of({name: settings.get(name) for name in PARAMETERS})
        certify = settings.get("certify", False)
        if not isinstance(certify, bool):
            raise InputError(f"certify must be true or false, not {quoted(certify)}.")
        return cls(source, options, tuple(measures), parameters, seconds_in(time_limit), solver, certify)

    @property
    def files(self) -> list[File]:
        """All that is read for it."""
        return [*files_of(self.source, self.options), *self.parameters.files]

    @cached_property
    def key(self) -> str:
        """The same for two tasks that ask the same of the same source. Saved batches resume by it."""
        asked = [
            os.path.normpath(self.source),
            self.options.to_dict(),
            sorted(set(self.measures)),
            _parameters_in_key(self.parameters),
            self.solver or "cbc",
        ]
        return hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()[:32]

    @cached_property
    def fingerprint(self) -> str | None:
        """The hash of the files that are read; None if there are none, or one cannot be read."""
        digests = []
        try:
            for path in files_of(self.source, self.options):
                if not path.is_file():  # Reading a pipe would leave nothing for the task.
                    return None
                with path.open("rb") as stream:
                    digests.append(hashlib.file_digest(stream, "sha256").hexdigest())
        except OSError:
            return None
        return " ".join(digests) or None


def _parameters_in_key(parameters: Parameters) -> list[str]:
    """This text can never change. A parameter that earlier releases lacked counts only if it is given."""
    texts = [str(parameters.epsilon), str(parameters.relative), str(parameters.delta), str(parameters.gamma)]
    if parameters.horizon != Parameters().horizon:
        texts.append(str(parameters.horizon))
    if isinstance(parameters.reference, str):
        texts.append(f"Reference({parameters.reference})")
    elif not parameters.reference.is_uniform:
        texts.append(f"Reference({_weights_in_key(parameters.reference)})")
    if parameters.prior is not None:
        texts.append(f"Prior({_weights_in_key(parameters.prior)})")
    for name, value in vars(parameters).items():
        if name not in _SPELLED_IN_KEY and value != getattr(Parameters(), name):
            texts.append(f"{name}={_weights_in_key(value) if isinstance(value, GivenAmounts) else value}")
    return texts


def _weights_in_key(weights: GivenAmounts) -> str:
    source = Message(weights.source).for_command_line()
    entries = tuple((entry.line or 0, entry.name, entry.value) for entry in weights.entries or ())
    return f"source={source!r}, entries={entries!r}"
