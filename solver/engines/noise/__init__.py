"""Learners whose pulls show Bernoulli draws. Doubles propose them, and whole numbers check them."""

__all__: list[str] = []
