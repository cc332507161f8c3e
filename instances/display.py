"""The hook by which a notebook shows a table or a result. `solver/output/notebook.py` fills it in."""

from functools import singledispatch


@singledispatch
def html_of(value: object) -> str | None:
    """None makes the notebook fall back on `repr`."""
    return None


class Displayed:
    __slots__ = ()

    def _repr_html_(self) -> str | None:
        return html_of(self)
