"""Say what a long job is doing, on standard error."""

from __future__ import annotations

import logging

logger = logging.getLogger("sibyl_hf.progress")
"""The commands show this logger's messages from the level INFO."""
