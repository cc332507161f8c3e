"""The inner loops, which run interpreted or compiled by numba. `running.py` says what a kernel is."""

import zlib
from pathlib import Path

__all__: list[str] = []

SOURCE_DIGEST = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))
"""Of the kernels as this process has loaded them, whatever an upgrade puts in their place later."""
