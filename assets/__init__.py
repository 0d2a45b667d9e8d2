"""Samples, fonts and style sheets that ship with the app. CREDITS.md names their sources."""

from pathlib import Path

ROOT = Path(__file__).parent
