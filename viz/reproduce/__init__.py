"""The published experiments. Each module has `run(settings: Settings) -> Report`."""

#: Modules are named, so that each is loaded only when it runs.
EXPERIMENTS = {
    "textures": "raolab.viz.reproduce.textures",
    "estimation": "raolab.viz.reproduce.estimation",
    "mixtures": "raolab.viz.reproduce.mixtures",
    "segmentation": "raolab.viz.reproduce.segmentation",
    "colour": "raolab.viz.reproduce.colour",
}
