"""Arrangements that every page uses."""

from raolab.viz.figure.scene import Block, Group, Text


def masthead(title: str, lead: str, tabs: Block | None = None) -> Block:
    return Group("masthead", [Group("headline", [Text(title, "title"), Text(lead, "lead")]), tabs])
