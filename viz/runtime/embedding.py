"""A view's state as a lesson writes it: read from a `view` block, and written as one."""

import json
import re
from inspect import unwrap
from typing import Any

from raolab.core.errors import InputError
from raolab.core.prose import shortened, unknown
from raolab.viz.runtime.fields import REFUSALS, Integer, Number, PartError
from raolab.viz.runtime.files import Source
from raolab.viz.runtime.page import Page, leaves
from raolab.viz.runtime.view import View
from raolab.viz.scene.blocks import Block, Plot, blocks_in
from raolab.viz.scene.controls import Slider


def set_field(view: View, name: str, written: Any) -> None:
    """Settings in curly brackets change only the parts that they name."""
    fields = view.named_fields()
    if name not in fields and (slider := slider_of(view, name)):
        low, high = slider.bounds
        if type(written) not in (int, float) or not low <= written <= high:
            given = shortened(_flow(written), 60)
            raise InputError(f"{name} cannot be {given}. It takes {range_of(slider)}.")
        slider.on_set(written)
        return
    if name not in fields:
        raise InputError(unknown(f"setting of {view.name}", name, fields))
    state, field = fields[name]
    try:
        if isinstance(written, bool) and isinstance(field, Number | Integer):
            raise TypeError
        value = field.parse(_merged(field.dump(state.values[field.name]), written))
    except REFUSALS as error:
        given = shortened(_flow(written), 60)
        takes = error if isinstance(error, PartError) else f"It takes {field.expects}."
        raise InputError(f"{name} cannot be {given}. {takes}") from None
    _check_kept(written, field.dump(value), name)
    state.values[field.name] = value


def slider_of(view: View, name: str) -> Slider | None:
    """A slider that is no field's own, as where each family keeps its β."""
    if name in view.named_fields() or name not in view.offers("control"):
        return None
    # The view has no place in its lesson yet, so it must not be asked for its ids.
    block = unwrap(getattr(type(view), name))(view)
    return block if isinstance(block, Slider) else None


def range_of(slider: Slider) -> str:
    return "a number from {:g} to {:g}".format(*slider.bounds)


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {name: _merged(old.get(name), each) for name, each in new.items()}
    return new


def _check_kept(written: Any, kept: Any, name: str) -> None:
    """A link may hold parts that nothing reads. In a lesson they are slips of the pen."""
    if isinstance(written, dict) and isinstance(kept, dict):
        for part, each in written.items():
            if part not in kept:
                raise InputError(unknown(f"part of {name}", part, kept))
            _check_kept(each, kept[part], f"{name}.{part}")


def _differences(usual: dict[str, Any], now: dict[str, Any]) -> dict[str, Any]:
    """What `_merged` needs to make the one of the other."""
    return {
        name: _differences(usual[name], each)
        if isinstance(each, dict) and isinstance(usual.get(name), dict)
        else each
        for name, each in now.items()
        if name not in usual or each != usual[name]
    }


def _flow(value: Any) -> str:
    """YAML on one line. Quotes are left out where the text cannot be taken for anything else."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(name)}: {_flow(x)}" for name, x in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_flow, value))}]"
    is_word = isinstance(value, str) and re.fullmatch(r"[A-Za-z_]([\w .-]*\w)?", value)
    if is_word and value.lower() not in ("true", "false", "null"):
        return str(value)
    text = json.dumps(value, ensure_ascii=not str(value).isprintable())
    return text.removesuffix(".0")


def as_markdown(page: Page, scene: Block, figure: str) -> str:
    """The `view` block for the view that draws a figure, as it is now."""
    if (view := page.view_of(figure)) is None or view.name.startswith("recorded"):
        return ""
    now, usual = type(view)(), type(view)()
    # On a page, the parts that its tabs share belong to the page.
    sources = page.named_fields() | view.named_fields()
    for name, (state, field) in now.named_fields().items():
        if not field.sticky:
            state.values[field.name] = sources[name][0].values[field.name]
    lines = [f"name: {view.name.rpartition('.')[2]}", f"show: {_flow(list(view.usual_parts()))}"]
    for kind, slot in now.file_slots().items():
        if slot.source:
            slot.fill(slot.source)
            usual.file_slots()[kind].fill(slot.source)
            lines.append(f"{kind}: {_flow(slot.source.name)}  # Put this file beside the lesson.")
    changed = _differences(usual.dump(), now.dump())
    settings = {name: each for name, each in changed.items() if not any(leaves(each, Source))}
    on_show = {plot.camera.id for plot in blocks_in(scene, Plot) if plot.camera}
    zoom = {
        id: [float(f"{edge:.8g}") for edge in seen.box]
        for id, seen in view.viewports.items()
        if seen.moved and view.scope + id in on_show
    }
    for heading, entries in (("set", settings), ("zoom", zoom)):
        lines += [f"{heading}:"] * bool(entries)
        lines += [f"  {name}: {_flow(each)}" for name, each in entries.items()]
    if len(settings) < len(changed):
        lines.append("# Your other files are left out, since a lesson cannot show them.")
    return "\n".join([f"```view {view.name}", *lines, "```", ""])
