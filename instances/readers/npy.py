"""NumPy's array files. They are never unpickled."""

from tokenize import TokenError
from typing import BinaryIO

from numpy.lib import format as npy

from banditdim.instances.errors import InputError
from banditdim.instances.limits import check_size
from banditdim.instances.options import Options
from banditdim.instances.readers.arrays import array_grid
from banditdim.instances.table.cells import Grid

_HEADER_READERS = {(1, 0): npy.read_array_header_1_0, (2, 0): npy.read_array_header_2_0}


def read(stream: BinaryIO, options: Options) -> Grid:
    try:
        version = npy.read_magic(stream)
        if version > (3, 0):
            raise ValueError(f"its format version, {version[0]}.{version[1]}, is newer than this NumPy")
        shape, _, kind = _HEADER_READERS.get(version, npy.read_array_header_2_0)(stream)
    except (ValueError, TokenError) as error:
        raise InputError(f"the file is not a readable .npy array, or is truncated: {error}.") from None
    if kind.kind not in "biuf":
        held = "Python objects, which would need unpickling" if kind.hasobject else kind
        raise InputError(f"the array holds {held}. Save it as real numbers.")
    if len(shape) != 2 or min(shape) < 1:
        raise InputError(f"the array has shape {shape}. It needs functions as rows and arms as columns.")
    check_size(*shape)
    start = stream.tell()
    if stream.seek(0, 2) - start < shape[0] * shape[1] * kind.itemsize:
        raise InputError(f"the file is truncated: it is too short for {shape[0]} × {shape[1]} cells.")
    stream.seek(0)
    return array_grid(npy.read_array(stream, allow_pickle=False))
