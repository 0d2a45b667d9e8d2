"""The engine: state, tasks and views, and the session that shows them to a browser.

docs/architecture.md gives the main rules. A view's author may also need these.

State:

- What a field names may be gone from the data, so an index past the end is ignored where it is
  read. None means "automatic".
- Choices that belong to one scene, sheet or picture are kept by its name, in a `MapOf`, so that a
  look at another wipes nothing.
- An event that changes only fields with `undo=False` makes no step to undo. A step puts those
  fields back too, but not the `sticky` ones.
- Each move of a drag starts from the fields as they were at the press, so a handler needs no
  memory of the gesture.

Views:

- A lesson holds a view for each name in its `view` blocks. It reads their `quantities()`, fills
  their `file_slots()`, and lays a view out anew only when that view has changed. Its links store
  only what differs from its file.
- Every plot belongs to a `Figure`, which carries its own title, legend, note, hint and player, so
  that no export has to guess them.
- Every handle, slider and player can be typed. A handle's numbers are its place along the plot's
  axes, unless its `exact` names others. A player's `timeline` names its number, and its `stops`
  are where a remote halts.
"""
