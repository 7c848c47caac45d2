"""The HTTP API and the page."""

from robotd.daemon.api.app import build_app

__all__ = ["build_app"]
