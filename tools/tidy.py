"""Runs clang-tidy on all of the project's C++, a folder at a time.

Most of clang-tidy's time goes to the libraries' headers, so each folder's files are joined into
one translation unit. Private names must therefore differ within a folder.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"


def read_units() -> dict[tuple[Path, tuple[str, ...]], list[Path]]:
    """Groups the sources by folder and flags."""
    units: dict[tuple[Path, tuple[str, ...]], list[Path]] = defaultdict(list)
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if source.is_relative_to(BUILD):
            continue
        words = shlex.split(entry["command"])
        flags = [word for word in words[1 : words.index("-o")] if not word.startswith("-Wno-")]
        # Highway's files include themselves once for each instruction set, and cannot be joined.
        # Nor can two programs.
        alone = re.search(r"foreach_target\.h|^int (main|LLVMFuzzer)", source.read_text(), re.M)
        sources = units[source if alone else source.parent, tuple(flags)]
        if source not in sources:
            sources.append(source)
    return units


def check(number: int, flags: tuple[str, ...], sources: list[Path]) -> bool:
    unit = sources[0]
    if len(sources) > 1:
        unit = BUILD / f"tidy-{number}.cc"
        unit.write_text("".join(f'#include "{source}"\n' for source in sources))
    command = ["clang-tidy-19", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(unit)]
    command += ["--", *flags, "-Wno-missing-field-initializers", "-DHWY_COMPILE_ONLY_STATIC"]
    command += ["-Wno-deprecated-declarations"]  # GCC 12's own std::stable_sort raises it.
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    wanted = [ROOT / folder for folder in sys.argv[1:]] or [ROOT]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        checks = [
            pool.submit(check, number, flags, sources)
            for number, ((place, flags), sources) in enumerate(read_units().items())
            if any(place.is_relative_to(folder) for folder in wanted)
        ]
    return 0 if all(done.result() for done in checks) else 1


if __name__ == "__main__":
    sys.exit(main())
