from raolab.viz.cli import app

app(prog_name="raolab")
