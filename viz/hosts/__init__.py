"""What runs the engine and carries its messages: the Panel server, and a notebook."""
