"""What runs the engine and carries its messages: the server, a notebook, a web worker."""
