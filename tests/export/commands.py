"""Ways to start the command, for the tests of `export`."""

import sys


def without(*modules):
    """The command, as it runs where these are not installed."""
    code = f"""
import sys
class Absent:
    def find_spec(self, name, *_):
        if name in {modules}:
            raise ModuleNotFoundError(name=name)
sys.meta_path.insert(0, Absent())
from edgescene.cli.main import main
main()"""
    return [sys.executable, "-c", code]
