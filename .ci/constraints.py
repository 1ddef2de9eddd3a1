"""Print constraints.txt for the libraries that are installed."""

import sys
from importlib.metadata import distributions

python = "{}.{}".format(*sys.version_info)
versions = {each.name.lower(): each.version for each in distributions()}
print(
    f"# The versions that passed the tests together on Python {python}. `make newest` renews them."
)
for name in sorted(versions.keys() - {"edgescene", "pip"}):
    print(f'{name}=={versions[name]}; python_version == "{python}"')
