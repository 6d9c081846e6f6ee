"""`python -m graphmetry` is the `graphmetry` command."""

from ._cli import main

main(prog_name="graphmetry")
