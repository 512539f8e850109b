"""An end-to-end golden conformance corpus runner. Its interface is the `conform` command."""

__all__ = ["__version__"]
__version__ = "2.2.0"
