"""Many instances in one resumable run."""

__all__: list[str] = []
