from raolab.viz.cli import main

main()
