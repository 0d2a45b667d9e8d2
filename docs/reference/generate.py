"""Write python.md and commands.md from the docstrings and the help texts.

Run `python docs/reference/generate.py` after changing one of those. A test fails until you do.
"""

import argparse
import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name
from textwrap import dedent
from typing import Any

from raolab.viz.cli import make_parser

NOTICE = "<!-- generate.py writes this page. Edit the source, and run that script. -->"

#: Each section's names, from `raolab` on, with the members to show after a colon. Those in the
#: first list get their whole docstring, and those in the second only its summary.
PYTHON = {
    "Normal distributions": (
        ["core.distance", "core.geodesic", "core.RiemannianGaussian: fit logpdf radius rvs"],
        ["core.log_map", "core.exp_map"],
    ),
    "Other families": (
        ["core.family", "core.Family: fit logpdf rvs fisher distance mean kl geodesic"],
        ["core.families.kinds.exponential.ExponentialFamily", "core.Manifold", "core.Chart"],
    ),
    "Populations": (
        [
            "core.fit_table",
            "core.TableModel: predictions posteriors parameters cross_validate",
            "core.DistributionClassifier: fit",
            "core.PopulationClassifier",
            "core.summarise",
            "core.cluster",
            "core.populations.clustering.Clustering",
            "core.change_points",
        ],
        [],
    ),
    "Reading tables": (
        [],
        [
            "core.Recipe",
            "core.ReadOptions",
            "core.io.tables.read_table",
            "core.io.recipe.propose",
            "core.io.recipe.complete",
            "core.io.grouping.build_populations",
            "core.InputError",
            "core.io.options.AmbiguousError",
        ],
    ),
    "Heavy tails and mixtures": (
        [
            "core.MGGD: logpdf rvs covariance squared_radii radial_cdf radial_ppf",
            "core.StudentT",
            "core.EllipticalEstimator: partial_fit score_samples score sample",
            "core.EllipticalMixture",
        ],
        [],
    ),
    "Pictures": (
        ["core.segment", "core.imaging.segmentation.Stroke", "core.transfer_colour"],
        [
            "core.imaging.segmentation.Features.of",
            "core.imaging.segmentation.run_segmentation",
            "core.imaging.transfer.fit_transfer",
            "core.imaging.transfer.score",
        ],
    ),
    "Notebooks": (
        ["viz.explore", "viz.live_view"],
        [
            "viz.view_plot",
            "viz.live_page",
            "viz.classifier_plot",
            "viz.run_plot",
            "viz.drift_table",
        ],
    ),
}
#: The ends of the names of classes that users get from raolab, and do not construct.
NOT_CALLED = ("Family", "Manifold", "Chart", "TableModel", "Clustering", "Error")


def one_line(text: str) -> str:
    """Running text, in which Markdown finds no tag and no emphasis outside the backticks."""
    parts = " ".join(text.split()).split("`")
    parts[::2] = [re.sub(r"([<*])", r"\\\1", part) for part in parts[::2]]
    return "`".join(parts)


def signature(name: str, function: Any) -> str:
    """A call with its plain defaults. Annotations print differently in each Python, so they go."""
    shown = []
    for each in inspect.signature(function).parameters.values():
        default = each.default
        if default is not each.empty and not isinstance(default, str | int | float | tuple | None):
            default = ...
        shown.append(each.replace(annotation=each.empty, default=default))
    call = inspect.Signature([each for each in shown if each.name != "self"])
    return name + str(call).replace("Ellipsis", "...").replace("'", '"')


def docstring(text: str, brief: bool = False) -> Iterator[str]:
    """The Markdown blocks of a NumPy-style docstring or, if `brief`, of its summary."""
    summary, *sections = re.split(r"^(\w+)\n-+\n", inspect.cleandoc(text), flags=re.MULTILINE)
    yield from map(one_line, summary.strip().split("\n\n"))
    if brief:
        return
    for title, body in zip(sections[::2], map(str.strip, sections[1::2]), strict=True):
        if title == "Examples":
            yield f"```pycon\n{body}\n```"
        elif title not in ("References", "Notes"):  # A caller needs neither.
            entries = [entry.partition("\n") for entry in re.split(r"\n(?=\S)", body)]
            if title != "Parameters":
                yield f"{title}:"
            yield "\n".join(field(head, dedent(rest)) for head, _, rest in entries)


def field(head: str, description: str) -> str:
    """A parameter, attribute or result as an item of a list, with any list of its own."""
    name, _, kind = head.partition(" : ")
    first, *items = map(one_line, re.split(r"^- ", description, flags=re.MULTILINE))
    kind = re.sub(r"array(_like|s)? of shape", "shape", kind)
    if first:  # Beside a description, a plain type says no more than the signature does.
        kind = re.sub(r"^(bool|int|float|str)?(, optional)?$|, optional$", "", kind)
    line = f"- `{name}`" + (f" ({one_line(re.sub('[{}]', '', kind))})" if kind else "")
    return "\n  - ".join([f"{line}: {first}" if first else line, *items])


def member(subject: type, name: str) -> str:
    value = getattr(subject, name)
    call = signature(name, value) if callable(value) else name
    summary = docstring(value.__doc__ or "")
    text = "".join(f"\n{block}" if block.startswith("- ") else f" {block}" for block in summary)
    return f"- `{call}`:{text}".replace("\n", "\n  ").rstrip(": ")


def look_up(path: str, brief: bool = False) -> tuple[str, list[str]]:
    """How to call a name, and the blocks of its docstring."""
    subject = resolve_name(path := f"raolab.{path}")
    # A dataclass makes up a docstring, which differs in each Python.
    assert not subject.__doc__.startswith(f"{subject.__name__}("), f"{path} needs a docstring."
    call = path if path.endswith(NOT_CALLED) else signature(path, subject)
    return f"`{call}`", list(docstring(subject.__doc__, brief))


def python() -> Iterator[str]:
    yield "# Python"
    yield (
        "A *population* is a group of measurements, and a *band* is one measured quantity. "
        "[The index](../README.md#words-that-the-manual-uses) explains the other terms and the "
        "units. The examples assume `import numpy as np`, `import pandas as pd` and the names on "
        "this page. Where a name has only a summary here, Python's `help` gives the rest."
    )
    for title, (in_full, in_brief) in PYTHON.items():
        yield f"## {title}"
        for entry in in_full:
            path, _, members = entry.partition(":")
            call, blocks = look_up(path)
            yield from (f"### {path.rpartition('.')[2]}", call, *blocks)
            if members:
                subject = resolve_name(f"raolab.{path}")
                yield "Members:"
                yield "\n".join(member(subject, each) for each in members.split())
        if in_brief:
            yield "### Related names" if in_full else ""
            found = (look_up(path, brief=True) for path in in_brief)
            yield "\n".join(f"- {call}: {' '.join(blocks)}" for call, blocks in found)


def option(action: argparse.Action) -> str:
    value = action.metavar or "|".join(action.choices or ()) or action.dest.upper()
    value = " ".join(value) if isinstance(value, tuple) else value
    forms = {0: "", "+": f"{value}…", "*": f"[{value}…]", "?": f"[{value}]"}
    words = f"{', '.join(action.option_strings)} {forms.get(action.nargs, value)}".strip()
    line = f"- `{words}`" + (" (required)" if action.required and action.option_strings else "")
    return f"{line}: {one_line(action.help % vars(action))}" if action.help else line


def command(
    parser: argparse.ArgumentParser, name: str, summary: str, seen: dict[str, str]
) -> Iterator[str]:
    """A command, and then its subcommands. A group of options that they share stands once."""
    yield f"## {name}"
    yield one_line(parser.description or f"{summary.capitalize()}.")
    children, plain, groups = [], [], []
    # argparse has no public way to list what a parser holds.
    for group in parser._action_groups:
        lines = []
        for action in group._group_actions:
            if isinstance(action, argparse._SubParsersAction):
                children += [(action.choices[x.dest], x) for x in action._choices_actions]
            elif action.dest not in ("help", "json"):  # The page's first lines tell of both.
                lines.append(option(action))
        if group in (parser._positionals, parser._optionals):
            plain += lines
        elif lines:
            groups.append((group.title.capitalize(), "\n".join(lines)))
    yield "\n".join(plain)
    for title, text in groups:
        if (first := seen.setdefault(text, name)) == name:
            yield f"{title}:\n\n{text}"
        else:
            yield f"{title.partition(' (')[0]}: as for [{first}](#{first.replace(' ', '-')})."
    remarks, _, about_json = (parser.epilog or "").partition("With --json")
    yield from map(one_line, remarks.splitlines())
    if keys := dict.fromkeys(re.findall(r"`\w+`", about_json)):
        yield f"`--help` explains the keys of its JSON: {', '.join(keys)}."
    for child, choice in children:
        if name == "raolab":
            yield from command(child, f"{name} {choice.dest}", choice.help, seen)
        else:  # A command's own subcommands are small enough for a line each.
            usage = child.format_usage().partition("[-h]")[2].strip()
            yield f"- `{name} {choice.dest} {usage}`: {choice.help}"


def commands() -> Iterator[str]:
    yield "# Commands"
    yield (
        "An error ends a command with a message and a non-zero status. No command overwrites its "
        "input, and an output replaces an earlier one only once it is whole. `--help` prints a "
        "command's options, and `--json` prints an analysis as one JSON object."
    )
    yield (
        "A *population* is a group of measurements, a *band* is one measured quantity, and a "
        "*fold* is a part of the data that is held out for testing."
    )
    yield from command(make_parser(), "raolab", "", {})


def pages() -> Iterator[tuple[Path, str]]:
    """Each generated page, and its text."""
    for blocks in (python, commands):
        text = "\n\n".join([NOTICE, *filter(None, blocks())])
        yield Path(__file__).with_name(f"{blocks.__name__}.md"), f"{text}\n"


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text, encoding="utf-8", newline="\n")
