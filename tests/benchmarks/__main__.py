"""Run benchmarks and print each figure beside its target: python tests/benchmarks [NAME…]."""

import argparse
import os
import platform
import subprocess
import sys
from importlib import import_module
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent))

EXTRAS = {
    "brotli": "publish",
    "chardet": "bench",
    "charset_normalizer": "bench",
    "color_matcher": "bench",
    "geomstats": "geomstats",
    "playwright": "test",
    "psutil": "bench",
    "pyriemann": "bench",
    "pytest": "test",
    "ruptures": "bench",
    "studenttmixture": "bench",
}
# As the `raolab` command runs. On few cores, more threads slow the peers most.
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
DATA_SETS = ("vistex54", "textures24")


def main():
    known = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(known)}")
    parser.add_argument("--data", type=Path, help=f"the folder with {' and '.join(DATA_SETS)}")
    parser.add_argument("--child", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        return print_figures(options.child, options.data)
    if unknown := set(options.names) - set(known):
        parser.error(f"no such benchmark: {', '.join(unknown)}")
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    data = options.data
    if data and (absent := [name for name in DATA_SETS if not (data / name).is_dir()]):
        print(f"Going on without --data: {data} holds no {' or '.join(absent)}.")
        data = None
    return run_all(options.names or known, data)


def run_all(names, data):
    """Each in a process of its own, so that none inherits another's caches or peak memory."""
    skipped, missed, failed, met = [], [], [], 0
    for name in names:
        print(f"\n{name}", flush=True)
        command = [sys.executable, "-u", HERE, "--child", name, *(["--data", data] if data else [])]
        environment = ONE_THREAD | os.environ | {"PYTHONIOENCODING": "utf-8"}
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, encoding="utf-8", env=environment
        ) as child:
            for line in child.stdout:
                print(line, end="", flush=True)
                entry = f"{name}: {' '.join(line.split())}"
                if "MISSED" in line:
                    missed.append(entry)
                elif "skipped:" in line.lower():
                    skipped.append(entry)
                elif entry.endswith(": met"):
                    met += 1
        if child.returncode:
            failed.append(name)
    print(f"\nTargets: {met} met, {len(missed)} missed.")
    for title, entries in (("Missed", missed), ("Skipped", skipped), ("Failed", failed)):
        if entries:
            print(f"{title}:", *entries, sep="\n  ")
    return 1 if failed else 0


def print_figures(name, data):
    try:
        module = import_module(f"bench_{name}")
        print(f"  {module.__doc__.splitlines()[0]}")
        for result in module.run(data):
            print(result)
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        if package not in EXTRAS:
            raise
        print(f'  Skipped: it needs {package}, from pip install -e ".[{EXTRAS[package]}]"')


if __name__ == "__main__":
    sys.exit(main())
