"""Running the command from tests."""

import json
import re
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from banditdim.instances.errors import InputError
from banditdim.solver.measures.registry import MEASURES

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-c", "from banditdim.solver.cli.main import main; main()"]


@dataclass
class Done:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    def refuses(self, *words):
        return self.status == 2 and not self.out and all(word in self.err for word in words)


def taken_by(measure, parameters):
    return {name: value for name, value in parameters.items() if name in MEASURES[measure].takes}


def wait_for(condition, patience=90):
    """Wait for something that must happen. The patience only keeps a failure from hanging."""
    patience += time.monotonic()
    while not (found := condition()):
        assert time.monotonic() < patience, "it never happened"
        time.sleep(0.02)
    return found


def processes_in(folder):
    """The processes that work in a folder or below it. Linux only."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            if str(link.readlink()).startswith(str(folder)):
                found.append(int(link.parent.name))
        except OSError:
            continue
    return found


@contextmanager
def refused(pattern):
    """Expect an InputError whose message, as the command line would print it, matches the pattern."""
    with pytest.raises(InputError) as refusal:
        yield refusal
    assert re.search(pattern, refusal.value.message.for_command_line()), refusal.value
