"""The published experiments. Each module has `run(report: Report)`, and is loaded when it runs."""

EXPERIMENTS = ("textures", "estimation", "mixtures", "segmentation", "colour")
