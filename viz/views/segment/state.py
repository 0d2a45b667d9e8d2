"""What the Segment page's tabs share: the pictures, their strokes, the model and the toolbar."""

from functools import partial
from typing import NamedTuple

from raolab.core.imaging.mosaics import LAYOUTS, MAX_TEXTURES
from raolab.core.imaging.segmentation import PIPELINES, Features, Stroke
from raolab.core.imaging.segmentation.clustering import DEFAULT_FAMILY, DEFAULT_METHOD, SEGMENTERS
from raolab.core.imaging.segmentation.tree import MAX_SUGGESTED
from raolab.viz.runtime.fields import (
    Array,
    Flag,
    Integer,
    ListOf,
    MapOf,
    Maybe,
    Number,
    Option,
    Record,
    Subset,
)
from raolab.viz.runtime.files import FileSlot, Source
from raolab.viz.runtime.jobs import Job, saving
from raolab.viz.runtime.state import Part, State
from raolab.viz.runtime.tasks import Outcome, Task
from raolab.viz.scene.blocks import Blocks, Span
from raolab.viz.scene.controls import Button, Menu, choose
from raolab.viz.views.common.elliptical import FAMILY_OPTIONS
from raolab.viz.views.common.images.files import labels_file, overlay_file
from raolab.viz.views.common.images.parts import SAMPLE_TEXTURES, Album, picture_drop
from raolab.viz.views.segment.film import (
    Film,
    FilmSettings,
    Subject,
    shoot_basic,
    shoot_cut,
    shoot_tree,
)

MAX_REGIONS = MAX_SUGGESTED
#: What can be laid over the picture, and what it means.
_SHOWS = {
    "fills": "Each region has a colour.",
    "borders": "White lines divide the regions.",
    "errors": "Red pixels are wrong.",
    "uncertainty": "The yellower, the closer the runner-up.",
    "picture": "",
}
_STROKE = Record(
    Stroke,
    {
        "region": Integer(bounds=(0, MAX_REGIONS - 1)),
        "trail": Array(bounds=(-1e6, 1e6), shape=(None, 2)),
        "radius": Number(bounds=(0.1, 1e4)),
    },
)


class Guidance(NamedTuple):
    """What the user has said of one picture: its K, and what belongs together."""

    #: None stands for the suggested K.
    regions: int | None = None
    strokes: tuple[Stroke, ...] = ()


def _file(film: Film, kind: str) -> bytes:
    labels = film.shots[-1].frame.labels()
    return overlay_file(film.subject.picture, labels) if kind == "overlay" else labels_file(labels)


class SegmentState(State):
    textures = Subset[str](
        {name: name for name in SAMPLE_TEXTURES},
        ("ballast", "lawn", "sandstone", "soil"),
        label="Textures",
    )
    layout = Option[str]({name: key for key, name in LAYOUTS.items()}, "wavy", label="Layout")
    seed = Integer()
    #: The mosaic's K, and the strokes on each mosaic by its layout and textures.
    regions = Maybe(Integer(1, (1, MAX_REGIONS)))
    strokes = MapOf(ListOf(_STROKE))
    album = Part(Album)
    #: By each picture's place in the album.
    own = MapOf(Record(Guidance, {"regions": regions, "strokes": ListOf(_STROKE)}), private=True)
    method = Option[str](
        {name: key for key, name in SEGMENTERS.items()}, DEFAULT_METHOD, label="Estimator"
    )
    pipeline = Option[str]({name: key for key, name in PIPELINES.items()}, label="Pipeline")
    family = Option[str](FAMILY_OPTIONS, DEFAULT_FAMILY, label="Family")
    colour = Flag(True, label="Use colour")
    show = Option[str]({key.capitalize(): key for key in _SHOWS}, label="Show", undo=False)

    _opened = Task[Subject]("Reading", Subject.read, "album.source", keep=1)
    _composed = Task[Subject](
        "Composing", Subject.mosaic, "textures", "layout", "seed", public="shows_mosaic"
    )
    features = Task[Features](
        "Filtering", Subject.features, "subject", "colour", public="shows_mosaic"
    )
    _fitting = Task[Film](
        "Segmenting", shoot_basic, "subject", "features", "_basic", public="of_samples"
    )
    _growing = Task[Film](
        "Segmenting", shoot_tree, "subject", "features", "_full", public="of_samples"
    )
    _cutting = Task[Film](
        "Drawing the borders",
        shoot_cut,
        "_growing",
        "guidance.regions?",
        at_rest=True,
        keep=3,
        public="of_samples",
    )

    @property
    def shows_mosaic(self) -> bool:
        return self.album.source is None

    @property
    def of_samples(self) -> bool:
        return self.shows_mosaic and not self.guidance.strokes

    @property
    def loading(self) -> Outcome[Subject]:
        return self._composed if self.shows_mosaic else self._opened

    @property
    def subject(self) -> Subject | None:
        """The last mosaic stays up while the textures that are picked make none."""
        return self.loading.latest if self.shows_mosaic else self.loading.result

    @property
    def merges(self) -> bool:
        """Whether the full pipeline runs, as it must for strokes to act."""
        return self.pipeline == "full" or bool(self.guidance.strokes)

    @property
    def _basic(self) -> FilmSettings | None:
        return None if self.merges else self.settings

    @property
    def _full(self) -> FilmSettings | None:
        return self.settings._replace(n_regions=None, pipeline="full") if self.merges else None

    @property
    def present_film(self) -> Film | None:
        """The run for the present settings, as far as it has come."""
        if not self.merges:
            return self._fitting.partial
        if grown := self._growing.result:
            return self._cutting.partial or grown.merged_to(self.guidance.regions)
        return self._growing.partial

    @property
    def film(self) -> Film | None:
        """The newest run on this picture, which may be unfinished or for earlier settings."""
        earlier = self._cutting.latest, self._fitting.latest
        films = self.present_film, *(earlier if self.merges else earlier[::-1])
        return next((film for film in films if film and film.subject is self.subject), None)

    @property
    def finished(self) -> Film | None:
        run = self._cutting if self.merges else self._fitting
        return None if self.loading.running else run.result

    @property
    def suggested(self) -> int | None:
        """The suggested K, once it is known. The basic pipeline finds it only if K is not given."""
        if (film := self.present_film) is None:
            return None
        if self.merges:
            return film.tree.suggested if film.tree else None
        return None if self.guidance.regions else film.regions

    @property
    def _mosaic(self) -> str:
        return " ".join((self.layout, *self.textures))

    @property
    def guidance(self) -> Guidance:
        if self.shows_mosaic:
            return Guidance(self.regions, self.strokes.get(self._mosaic, ()))
        return self.own.get(str(self.album.shown), Guidance())

    def guide(self, regions: int | None, strokes: tuple[Stroke, ...]) -> None:
        """Set K and the strokes of the picture on show."""
        if self.shows_mosaic:
            painted = {**self.strokes, self._mosaic: strokes}
            self.regions, self.strokes = regions, {k: each for k, each in painted.items() if each}
        else:
            self.put("own", str(self.album.shown), Guidance(regions, strokes))

    def set_regions(self, regions: int | None) -> None:
        self.guide(regions, self.guidance.strokes)

    @property
    def settings(self) -> FilmSettings:
        regions, strokes = self.guidance
        return FilmSettings(regions, self.method, self.pipeline, self.family, strokes)

    @property
    def legend(self) -> list[Span]:
        """What the veil over the picture means. Errors are known only for a mosaic."""
        drawn = self.show != "picture" and (self.show != "errors" or self.shows_mosaic)
        return [Span(_SHOWS[self.show])] if drawn else []

    @property
    def note(self) -> str:
        return "The picture is a mosaic of sample textures." * self.shows_mosaic

    def file_slots(self) -> dict[str, FileSlot]:
        picture = self.album.file_slots()["picture"]

        def fill(source: Source) -> None:
            self.own = {"0": self.guidance}
            picture.fill(source)

        return {"picture": FileSlot(picture.source, fill)}

    def _shuffle(self) -> None:
        self.seed, self.strokes = self.seed + 1, {}

    def controls(self, *, estimator: bool = True) -> Blocks:
        album = self.album
        pictures = [("A mosaic", None), *((file.name, at) for at, file in enumerate(album.files))]
        shown = None if self.shows_mosaic else album.shown
        mosaic = [
            self.control("textures", partial(self.set_regions, None), bounds=(2, MAX_TEXTURES)),
            self.control("layout"),
            Button("shuffle", "Draw the borders anew", self._shuffle),
        ]
        suggested = f"{self.suggested}, suggested" if self.suggested else "Suggested"
        counts = [(suggested, None), *((str(k), k) for k in range(1, MAX_REGIONS + 1))]
        shows = [key for key in _SHOWS if key != "errors" or self.shows_mosaic or key == self.show]
        method = self.control("method") if estimator else None
        model = [self.control(name) for name in ("pipeline", "family", "colour")]
        # With menus for both the picture and the mosaic, the estimator would start a second line.
        crowded = self.shows_mosaic and bool(album.files)
        return [
            choose("subject", "Picture", pictures, shown, album.show) if album.files else None,
            Menu("mosaic", "Mosaic", mosaic) if self.shows_mosaic else None,
            choose("regions", "Regions, K", counts, self.guidance.regions, self.set_regions),
            None if crowded else method,
            Menu("model", "Model", [method if crowded else None, *model]),
            self.control("show", among={key.capitalize(): key for key in shows}),
        ]

    def _save(self, kind: str) -> Job | None:
        film = self.finished
        return saving(film.subject.name, f"{kind}.png", _file, film, kind) if film else None

    def actions(self) -> Blocks:
        def save(kind: str, hint: str = "") -> Button:
            label, ready = f"{kind.capitalize()}, as PNG", self.finished is not None
            return Button(kind, label, partial(self._save, kind), enabled=ready, hint=hint)

        saves = [
            save("labels", "Region 1 has the pixel value 0, region 2 has 1, and so on"),
            save("overlay"),
        ]
        drop = picture_drop(
            "drop", "Open a picture", "Segment this picture", Subject.read, self.album.add
        )
        return [drop, Menu("download", "Download", saves)]
