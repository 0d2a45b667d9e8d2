"""The YAML of front matter, of `view` and `check` blocks and of course.yaml, with line numbers."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import yaml

from raolab.core.errors import InputError
from raolab.core.prose import unknown
from raolab.viz.course.script import Setting

_NUMBER = re.compile(r"[-+−]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_MAX_DEPTH = 20
#: A sentence may hold a colon, or start with a sign, that would mean something else to YAML.
_SENTENCE = re.compile(r"^((?:title|summary|author|try): +)([^\s\"'|>].*)$(?!\n+[ \t]+\S)", re.M)


class LineError(InputError):
    """A refusal that knows its line."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


@contextmanager
def at_line(line: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise LineError(getattr(error, "line", line), str(error)) from None


class Settings:
    """Names and their values. YAML's tags and its guesses, such as "no" for false, are not used."""

    def __init__(
        self, text: str, first_line: int, known: Collection[str] | None = None, advice: str = ""
    ) -> None:
        """`advice` is given for a name that is like none of the `known` ones."""
        self._first = first_line
        text = _SENTENCE.sub(lambda x: x[1] + "'" + x[2].replace("'", "''") + "'", text)
        try:
            for event in yaml.parse(text, yaml.BaseLoader):
                if isinstance(event, yaml.AliasEvent):
                    raise LineError(self._line(event), "Put a value that starts with * in quotes.")
            root = yaml.compose(text, yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError) as error:
            mark, what = getattr(error, "problem_mark", None), getattr(error, "problem", "damaged")
            raise LineError(
                first_line + (mark.line if mark else 0),
                f"These settings cannot be read ({what}). Indent with spaces, and put text "
                "that holds a colon in quotes.",
            ) from None
        self._nodes = self._entries(root) if root else {}
        for name, (_, line) in self._nodes.items():
            if known is not None and name not in known:
                message = unknown("setting", name, known)
                raise LineError(line, message if message.endswith("?") else message + advice)

    def __contains__(self, name: str) -> bool:
        return name in self._nodes

    def line(self, name: str) -> int:
        return self._nodes[name].line if name in self else self._first

    def text(self, name: str, default: str = "") -> str:
        """A value as it is written, even if it looks like a number."""
        if name not in self:
            return default
        if not isinstance(node := self._nodes[name].value, yaml.ScalarNode):
            raise LineError(self.line(name), f"{name} takes some text. Put it in quotes.")
        return str(node.value).strip()

    def items(self, name: str) -> list[Setting]:
        """A list. One value alone is a list of one."""
        if name not in self:
            return []
        node = self._nodes[name].value
        nodes = node.value if isinstance(node, yaml.SequenceNode) else [node]
        return [Setting(self._plain(each), self._line(each)) for each in nodes]

    def mapping(self, name: str) -> dict[str, Setting]:
        entries = self._entries(self._nodes[name].value) if name in self else {}
        return {key: Setting(self._plain(node), line) for key, (node, line) in entries.items()}

    def _line(self, node: Any) -> int:
        return self._first + int(node.start_mark.line)

    def _entries(self, node: yaml.Node) -> dict[str, Setting]:
        if node.value == "":
            return {}
        if not isinstance(node, yaml.MappingNode):
            raise LineError(self._line(node), 'Write each setting as "name: value".')
        entries: dict[str, Setting] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise LineError(self._line(key), "Write a name here, without curly brackets.")
            if key.value in entries:
                raise LineError(self._line(key), f"{key.value} is given twice.")
            entries[key.value] = Setting(value, self._line(key))
        return entries

    def _plain(self, node: yaml.Node, depth: int = 0) -> Any:
        if depth > _MAX_DEPTH:
            raise LineError(self._line(node), "These brackets are nested too deeply.")
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(each, depth + 1) for each in node.value]
        if not isinstance(node, yaml.ScalarNode):
            entries = self._entries(node).items()
            return {name: self._plain(each.value, depth + 1) for name, each in entries}
        if node.style:  # It stands in quotes.
            return node.value
        if node.value.lower() in ("true", "false", "null"):
            return json.loads(node.value.lower())
        if _NUMBER.fullmatch(node.value):
            number = float(node.value.replace("−", "-"))
            return int(number) if number.is_integer() and "." not in node.value else number
        return node.value
