import pytest

import banditdim


@pytest.fixture
def read(tmp_path):
    def load(content, suffix="csv", **options):
        path = tmp_path / f"table.{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return banditdim.load(path, **options)

    return load
