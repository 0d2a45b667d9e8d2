"""Upgrades a page that was stored in format 1, the first release's."""

import math
from contextlib import suppress
from dataclasses import asdict
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from raolab.core.errors import InputError
from raolab.core.geometry.scales import to_scale
from raolab.core.io.options import ReadOptions, Recipe
from raolab.viz.runtime.fields import IndexSet, Integer, ListOf
from raolab.viz.runtime.files import Source
from raolab.viz.views.common.tables import PENGUINS, fingerprint

#: A stored page, by the names of its fields.
Fields: TypeAlias = dict[str, Any]

_EDITS = "classify.edits of "
_MAX_POPULATIONS = 10**7
_TEXTURES, _LAYOUT, _REGIONS = ("ballast", "lawn", "sandstone", "soil"), "wavy", 4
_PHOTOS = ("sunset", "dandelions", "autumn-hills", "brushes", "mountain-path", "stream")
#: For each lesson, where its fields are today: in the view block of some name.
_LESSON_NAMES = {
    "points": {"one": "point.one", "two": "ruler.two"}
    | {
        f"{g}.{name}": f"game.{g}.{name}"
        for g in ("narrow", "wide")
        for name in ("guesses", "seed")
    },
    "metric": {
        "centre": "circle.centre",
        "ends": "geodesic.ends",
        "mapped": "maps.mapped",
        "coordinates": "maps.coordinates",
        "fit": "descent.fit",
        "descent_coordinates": "descent.coordinates",
    },
    "lines": {
        "pair": "divergence.pair",
        "ends": "blends.ends",
        "share": "blends.share",
        "corners": "triangle.corners",
        "square": "triangle.square",
    },
    "averaging": {"ends": "pair.ends", "guess": "centre.guess"},
    "gaussian": {"gamma": "cloud.gamma", "centre": "cloud.centre", "breadth": "room.gamma"}
    | {name: f"fit.{name}" for name in ("truth", "size", "seed")},
    "deciding": {"gamma": "island.gamma", "spread": "priors.gamma", "size": "small.size"},
    "gradient": {"share": "bowl.share"},
}
#: Those that held a γ of the paper's scale, where a lesson's slider now has Fisher–Rao units.
_DISPERSIONS = ("gamma", "breadth", "truth", "spread")
_CAMERAS = {
    "averaging-descent": "averaging-centre-centre",
    "averaging-pull": "averaging-centre-pull",
    **{
        x: f"{x}-plane"
        for x in ("averaging-pair", "gaussian-cloud", "gaussian-fit", "deciding-small")
    },
}

#: What each page did in format 1, where it now starts in another way.
_FORMER_DEFAULTS: dict[str, Fields] = {
    "plane": {"scale": "paper"},
    "data": {"scale": "paper", "geometry": "half-plane", "rule": "riemannian"},
    "estimate": {"scale": "paper", "warm_start": True},
    "segment": {"regions": _REGIONS},
}


def _under(part: str, *names: str) -> dict[str, str]:
    return {name: f"{part}.{name}" for name in names}


#: Today's names for each page's fields.
_NAMES = {
    "data": {
        "oddness": "odd.oddness",
        "table": "file.reading",
        "recipe": "file.recipe",
        "new table": "file.new.reading",
        "selected": "file.selection.members",
        **_under("file.selection", "band", "focus"),
    },
    "textures": {
        "runs": "seed",
        "band": "method.band",
        "method": "experiment.method",
        "window": "window.middle",
    },
    "mixtures": {"methods": "race.estimators", **_under("race", "against", "focus", "frame")},
    "segment": _under("segment", "painting", "brush", "frame"),
    "colour": _under("transfer", "strength", "axes", "divider", "frame"),
}


def upgrade(path: str, stored: Fields) -> Fields:
    """The page's own function may change its copy of the fields, which are then renamed."""
    page = _renamed(_UPGRADES[path](dict(stored)), {"tab": "view", **_NAMES.get(path, {})})
    return _FORMER_DEFAULTS.get(path, {}) | page


def _renamed(stored: Fields, names: dict[str, str]) -> Fields:
    return {names.get(name, name): value for name, value in stored.items()}


def _pinned(reading: Any, columns: list[str | None] | None) -> Any:
    """A stored file with its options, set so that it has these columns.

    Format 1 names a table's sheet and encoding only if the user chose them. They are worked out in
    another way now, so the stored names of the columns must find them.
    """
    if reading is None:
        return None
    source, options = reading["file"], ReadOptions(**reading["options"])
    if isinstance(source, Source) and columns:
        from raolab.core.io.tables import options_that_find

        with suppress(InputError):
            options = options_that_find(
                list(filter(None, columns)), source.path, source.name, options
            )
    return {"file": source, "options": asdict(options)}


def _numeric_table(stored: Fields, prefix: str) -> Fields:
    """A page with its "table.…" fields as a `NumericTable` holds them, under a new prefix."""
    new = {name: value for name, value in stored.items() if not name.startswith("table.")}
    columns = stored.get("table.columns")
    if "table.file" in stored:
        new[f"{prefix}.file"] = _pinned(stored["table.file"], columns)
    if columns:
        new[f"{prefix}.chosen"] = {"": {"names": columns, "axes": stored.get("table.axes", [0, 1])}}
    return new


def _plane(stored: Fields) -> Fields:
    """Format 1 stored an edited scene's populations. Today a scene is a list of edits."""
    new = _centre(stored)
    preset = new.get("classify.preset_name", "Texture patches")
    for old, name in (("carry", "carrying"), ("origin", "origins")):
        if f"classify.{old}" in new:
            new[f"classify.{name}"] = {preset: new.pop(f"classify.{old}")}
    if "classify.rims" in new:
        new["classify.rim_angles"] = {
            str(int(colour)): math.atan2(up, across)
            for colour, across, up in new.pop("classify.rims")
        }
    for name in [name for name in new if name.startswith(_EDITS)]:
        if (changes := new.pop(name)) is not None:
            scene = name.removeprefix(_EDITS)
            new.setdefault("classify.edits", {})[scene] = _scene_edits(changes)
            new.setdefault("classify.test_points", {})[scene] = changes["probe"]
    return new


def _centre(stored: Fields) -> Fields:
    """The fields of the Centre of mass view, which lesson 4 holds too."""
    new = dict(stored)
    if "centre.problem" in new:
        problem = new.pop("centre.problem")
        new["centre.start"] = problem["start"]
        new["centre.moved"] = {str(at): point for at, point in enumerate(problem["points"])}
    return new


def _scene_edits(changes: Fields) -> list[list[Any]]:
    if "moved" in changes:
        moves = zip(changes["moved"], changes["points"], strict=True)
        edits = [["move", index, point] for index, point in moves]
    else:
        columns = [changes[name] for name in ("points", "labels", "held_out", "sources")]
        edits = [["replace", [kind["colour"] for kind in changes["kinds"]], *columns]]
    for label, kind in enumerate(changes["kinds"]):
        edits.append(["rename", label, kind["name"]])
        if prior := kind["by_hand"]:
            edits += [[name, label, prior[name], False] for name in ("centre", "gamma")]
    return edits


def _data(stored: Fields) -> Fields:
    """The Data page of format 1, which had one table with one recipe."""
    recipe = stored.get("recipe") or {}
    columns = [
        name for role in ("values", "sds", "sizes", "population") for name in recipe.get(role, ())
    ]
    if recipe:
        # Every band was normal, and the stored indices count only the populations that vary.
        bands = Recipe(recipe.get("shape", "long"), tuple(recipe.get("values", ()))).band_columns
        former = {"families": dict.fromkeys(bands, "normal"), "drop_constant": True}
        stored["recipe"] = recipe | former | {"count": None}
    # A new file may lack these.
    optional = [recipe.get(role) for role in ("label", "date", "group")]
    for name, needed in (("table", columns + optional), ("new table", columns)):
        if name in stored:
            stored[name] = _pinned(stored[name], needed)
    if "selected" in stored:
        indices = ListOf(Integer(0, (0, _MAX_POPULATIONS)), max_length=_MAX_POPULATIONS)
        selected = np.array(indices.load(stored["selected"]), np.intp)
        stored["selected"] = IndexSet().dump(selected)
        subset = "new" if stored.get("new table") and not len(selected) else "all"
        stored["file.selection.subset"] = "selected" if len(selected) > 1 else subset
    return stored


def _collection(samples: list[str], pictures: list[tuple[str, Any]]) -> Fields:
    """From pairs of a class and a file. Format 1 had the classes in the order of their names."""
    classes = [
        {"key": key, "name": name, "files": [file for label, file in pictures if label == name]}
        for key, name in enumerate(sorted({label for label, _ in pictures}))
    ]
    return {"samples": samples, "classes": classes, "notes": [], "guess": None}


def _pictures(own: list[Any], drops: Fields | None) -> tuple[list[Any], list[Any]]:
    """Format 1 lists the user's textures in one row, and says apart where each drop starts."""
    if not own:
        return [], []
    from raolab.viz.format_1.textures import sort_drops

    drops = drops or {"starts": [], "one class": []}
    cuts = sorted({0, *drops["starts"], len(own)})
    return sort_drops([own[start:end] for start, end in pairwise(cuts)], dict(drops["one class"]))


def _textures(page: Fields) -> Fields:
    """Pictures that later files had replaced are put aside, so that none is lost."""
    aside: list[Fields] = []
    order: list[int] = []
    for name in ("textures", "textures put aside"):
        files, drops = page.pop(name, None), page.pop(f"drops of {name}", None)
        if not files:
            continue
        used, replaced = _pictures(files["own"], drops)
        aside[:0] = [_collection([], replaced)] if replaced else []
        if name == "textures":
            page[name] = _collection(files["samples"], used)
            order = sorted(range(len(used)), key=lambda at: used[at][0])
        else:
            aside.append(_collection(files["samples"], used))
    if aside:
        page["aside"] = aside
    if "cell" in page:
        page["cell"] = page["cell"] or []
    # 0 is the patchwork, 1 the picture that was dropped, and the rest are the textures' own.
    if (shown := page.pop("shown", None)) is not None:
        # Those were in the order of their drops, and are now class by class.
        place = order.index(shown - 2) + 1 if shown - 2 in order else shown - 1
        page["window.texture"] = max(place, 0)
    if picture := page.pop("picture", None):
        page["window.album.files"] = [picture]
        page["window.album.shown"] = 0 if shown == 1 else None
    return page


def _estimate_setup(stored: Fields) -> Fields:
    """Format 1 had a field for each family's β and each rule's gain, and one for all the drags."""
    new: Fields = {}
    for name, value in stored.items():
        kind, _, key = name.partition(" of ")
        if kind in ("beta", "gain"):
            new.setdefault(f"{kind}s", {})[key] = value
        elif name == "edits":
            new |= {part: value[part] for part in ("truth", "start", "outliers")}
        elif name == "one.points":
            new |= {f"one.{end}": value[end] for end in ("truth", "start")}
        else:
            new[name] = value
    return new


def _estimate(stored: Fields) -> Fields:
    return _numeric_table(_estimate_setup(stored), "table.source")


def _mixtures(stored: Fields) -> Fields:
    """Format 1 kept a family, a K and a start only for the data on show."""
    new, source = _numeric_table(stored, "table"), stored.get("source", "separated")
    for old, name in (("family", "families"), ("components", "sizes")):
        if old in new:
            new[name] = {source: new.pop(old)}
    if (start := new.pop("start", None)) is None:
        return new
    if source != "table":
        return new | {"starts": {f"{source} {len(start)}": start}}
    file = stored["table.file"]["file"]
    table = fingerprint((PENGUINS if file == "sample" else file).name, *stored["table.columns"])
    return new | {"table_starts": {f"{table} {len(start)}": start}}


def _segment(page: Fields) -> Fields:
    """Format 1 holds one picture of the user's, and only the K of whichever picture is on show."""
    if "strokes" in page:
        mosaic = " ".join([page.get("layout", _LAYOUT), *page.get("textures", _TEXTURES)])
        page["strokes"] = {mosaic: page["strokes"]} if page["strokes"] else {}
    shown, strokes = page.pop("shows picture", False), page.pop("strokes on picture", [])
    if picture := page.pop("picture", None):
        regions = page.pop("regions", _REGIONS) if shown else _REGIONS
        page["album.files"], page["album.shown"] = [picture], 0 if shown else None
        page["own"] = {"0": {"regions": regions, "strokes": strokes}}
    return page


def _colour(page: Fields) -> Fields:
    """Format 1 numbers the pictures: first the samples, and then the user's own."""
    pictures = dict(enumerate([*_PHOTOS, *page.get("own", ())]))
    return page | {role: pictures.get(page[role]) for role in page.keys() & {"photo", "reference"}}


def _embedded_pages(lesson: str, fields: Fields) -> Fields:
    """Lessons 7 and 8 stored some of the fields of the pages that they show."""
    new = {name: value for name, value in fields.items() if "." not in name}
    for figure in {name.partition(".")[0] for name in fields if "." in name}:
        own = {n.partition(".")[2]: x for n, x in fields.items() if n.startswith(f"{figure}.")}
        if lesson == "gradient":
            # A view's own fields, such as "race.frame", had its tab's name.
            own = {name.rpartition(".")[2]: x for name, x in _estimate_setup(own).items()}
        elif figure == "plane":
            own = _mixtures(own)
        elif figure == "colour":
            own = _colour(own)
        new |= {f"{figure}.{name}": value for name, value in own.items()}
    return new


def _learn(stored: Fields) -> Fields:
    """Format 1 stored the open lesson alone. Today each field's name starts with its lesson's."""
    lesson = stored.get("lesson", "points")
    new = {name: value for name, value in stored.items() if name.startswith("$")}
    # Lessons 1 to 3 had their own name on their points already.
    fields = {
        n.removeprefix(f"{lesson}."): x for n, x in stored.items() if n not in (*new, "lesson")
    }
    if isinstance(cameras := new.get("$cameras"), dict):
        new["$cameras"] = _renamed(cameras, _CAMERAS)
    fields = (
        _embedded_pages(lesson, fields) if lesson in ("gradient", "mixtures") else _centre(fields)
    )
    for name in fields.keys() & _DISPERSIONS:
        fields[name] = float(to_scale(fields[name], "fisher-rao"))
    fields = _renamed(fields, _LESSON_NAMES.get(lesson, {}))
    return new | {"view": lesson} | {f"{lesson}.{name}": value for name, value in fields.items()}


_UPGRADES = {
    "plane": _plane,
    "data": _data,
    "textures": _textures,
    "estimate": _estimate,
    "mixtures": _mixtures,
    "segment": _segment,
    "colour": _colour,
    "learn": _learn,
}
