"""Sphinx's settings for the site."""

from importlib.metadata import version as version_of

from pygments.lexers import TextLexer
from sphinx.application import Sphinx

project = "banditdim"
version = release = version_of(project)
extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc"]
html_theme = "furo"
html_show_copyright = False
nitpicky = True

myst_heading_anchors = 3
default_role = "code"
smartquotes = False  # They would turn the two hyphens of a flag into a dash.

add_module_names = False
autodoc_typehints = "none"  # The docstrings give the types, in words.
numpydoc_show_class_members = False
numpydoc_attributes_as_param_list = True


def setup(app: Sphinx) -> None:
    app.add_lexer("csv", TextLexer)
