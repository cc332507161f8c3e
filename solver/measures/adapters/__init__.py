"""For each type of problem: its search, and how an answer becomes a witness and a proof."""

__all__: list[str] = []
