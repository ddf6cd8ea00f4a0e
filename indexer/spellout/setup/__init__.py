"""Attaches spellout to indices that others own, and takes it off again."""

from spellout.setup.targets import installed_fields

__all__ = ["installed_fields"]
