"""Run benchmarks and print each figure beside its target: python tests/benchmarks [NAME…]."""

import argparse
import os
import platform
import sys
from importlib import import_module
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent))


def main():
    known = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(known)}")
    parser.add_argument("--data", type=Path, help="the folder with data sets that do not ship")
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"no such benchmark: {', '.join(unknown)}")
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in options.names or known:
        module = import_module(f"bench_{name}")
        print(f"\n{name}: {module.__doc__.splitlines()[0]}")
        for result in module.run(options.data):
            print(result, flush=True)


if __name__ == "__main__":
    main()
