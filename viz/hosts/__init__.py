"""What runs the engine and carries its messages: the server, a notebook, a web worker.

The browser asks, and Python answers with a whole scene. A transport only has to carry bytes, and
render/js/hosts/ has one for each host. These choices hold for all of them:

- Python never pushes a scene, so a closed tab costs nothing. In a notebook it may ask the browser
  to ask.
- Events are numbered, and wait in the browser until they are answered. After a cut, none is lost
  or applied twice.
- A handle moves in the browser at once, and panning redraws the last scene, so the pointer never
  waits for Python.
- Controls and readouts are plain HTML elements, in which all text is set as text. Panel's widgets
  sync on a 50 ms debounce and lay the page out anew, and several render text as markup.
- A scene travels as one buffer, and arrays that the browser holds are not sent again. Otherwise
  hovering over 100,000 dots would resend them.
- A player keeps its clock in the browser and asks for each frame. Handles thus stay draggable
  during play, and slow frames are skipped.
- Decision regions are painted one over another, because separate outlines leave gaps where three
  classes meet.

On the server:

- The figure has a websocket of its own, because Bokeh's cannot outlive a restart.
- A tab's work is found by a random name in its session storage, where each page is also backed up.
  So work outlasts a reload and a restart, and a duplicated tab gets a copy.
- Two tasks run at once on threads, and take turns with those that wait.
- Refusing foreign host names needs a private part of Bokeh, its Tornado application. So Bokeh's
  version has a bound, and tests/viz/test_server.py checks the refusal.
"""
