"""A seeded stranger who works every control of a page, with a liking for extremes."""

import numpy as np

from support.scenes import nodes


def _place(remote, generator):
    plot = generator.choice(
        [plot for plot in remote.all("Plot") if plot["camera"]] or remote.all("Plot")
    )
    left, right, bottom, top = plot["box"]
    handles = remote.all("Handle")
    if handles and generator.random() < 0.25:
        return generator.choice(handles)["place"]
    across, up = generator.choice([-0.5, 0, 1, 1.5, *generator.random(6)], 2)
    return [left + across * (right - left), bottom + up * (top - bottom)]


def _value(remote, node, action, generator):
    item = int(generator.integers(25))
    if action == "choose":
        return [int(generator.integers(len(node["options"])))]
    if action == "set" and node["type"] == "Slider":
        return [node["bounds"][generator.integers(2)]]
    if action == "set" and node["type"] == "Picks":
        return [np.flatnonzero(generator.random(len(node["options"])) < 0.3).tolist()]
    if action == "set" and node["type"] == "Count":
        return [int(generator.choice([*node["bounds"], 7, 40]))]
    if action == "pick" and node["type"] == "Matrix":
        return [node["cells"][generator.integers(len(node["cells"]))][:2]]
    if action == "pick" and node["type"] == "Table":
        return [int(generator.integers(max(len(node["rows"]), 1)))]
    if action == "sort":
        return [int(generator.integers(len(node["header"])))]
    if action == "lasso":
        return [[_place(remote, generator) for _ in range(5)]]
    if action == "set":
        return [not node["value"]]
    if action == "drag":
        return [
            {
                "place": _place(remote, generator),
                "gesture": int(generator.integers(1e9)),
                "item": item,
            }
        ]
    if action == "click":
        return [_place(remote, generator)]
    if action == "seek":
        return [int(generator.integers(node["frames"]))]
    return [item] if action in ("hover", "pick") else []


def _possible(remote, avoid):
    return [
        (node, field.removeprefix("on_"))
        for node in nodes(remote.answer["scene"], avoid)
        for field, offered in node.items()
        if field.startswith("on_")
        and offered
        and node.get("enabled", True)
        and node["type"] not in ("Keeper", "Entry", "Options")
        and field not in ("on_upload", "on_follow")
    ]


def run_monkey(remote, seed, moves, avoid=()):
    """Yield each move, with the notice that it caused."""
    generator = np.random.default_rng(seed)
    for _ in range(moves):
        if not _possible(remote, avoid):
            remote.wait()
        possible = _possible(remote, avoid)
        node, action = possible[generator.integers(len(possible))]
        move = (node["id"], action, *_value(remote, node, action, generator))
        yield move, remote.send(*move)
