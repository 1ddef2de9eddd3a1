"""Print pip's constraints for the libraries in this environment, but for those that are named."""

import sys
import sysconfig
from importlib.metadata import distributions

python = "{}.{}".format(*sys.version_info)
installed = distributions(path=[sysconfig.get_path("purelib")])  # without the system's
versions = {each.name.lower(): each.version for each in installed}
print(f"# The versions that passed the tests together on Python {python}. See docs/development.md.")
for name in sorted(versions.keys() - {"edgescene", "pip", *sys.argv[1:]}):
    print(f'{name}=={versions[name]}; python_version == "{python}"')
