"""`python -m edgescene`, which is the same as the `edgescene` command."""

from edgescene.cli.main import main

main()
