"""The engine: state, tasks and views, and the session that shows them to a browser."""
