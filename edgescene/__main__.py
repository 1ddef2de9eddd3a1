from edgescene.cli.main import main

main()
