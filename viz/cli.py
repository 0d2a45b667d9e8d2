"""The `raolab` command."""

from typing import Annotated

import typer

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def main(
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Default: 5006, or a free port.")
    ] = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    browser: Annotated[bool, typer.Option(help="Open the app in the browser.")] = True,
) -> None:
    """An interactive laboratory for information geometry."""
    from raolab.viz.server import serve  # Panel takes a second to load, and --help needs none of it

    try:
        serve(host, port, browser)
    except ValueError as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None
