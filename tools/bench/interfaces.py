"""Times each named sequence through each interface, in milliseconds.

The arguments are further inputs, beside the built-in ones.
"""
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import (LLVM, ROOT, Command, as_pass, least_times, print_heading, print_row, run,
                    sequence)
from rewriting import JOBS, module_for

SCRIPTS = (ROOT / "transforms/refold.mlir").read_text()
TOOLS = ROOT / "build/bin"
RUNS = 3


def mixed_module(ops: int, ops_in_a_function: int) -> str:
    """Equal parts of work for the three families."""
    return "\n".join(module_for(job, ops // 3, ops_in_a_function).replace("@f", f"@f{number}_")
                     for number, job in enumerate(JOBS))


def with_apply_patterns(scripts: str) -> str:
    return re.sub(r"transform.refold.apply_rules\s+(\[.*?\]) to %target(.*?): !",
                  r"transform.apply_patterns to %target "
                  r"{ transform.apply_patterns.refold.rules \1\2 } : !", scripts, flags=re.S)


def wall_time(command: Command, **variables: str) -> float:
    def once() -> float:
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True, env=os.environ | variables)
        return 1000 * (time.perf_counter() - start)
    return min(once() for _ in range(RUNS))


def time_after_edit(file: str, path: Path) -> float:
    """The time of `refold_optimize` when a shipped file has one more helper."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "rules", folder, dirs_exist_ok=True)
        with Path(folder, file).open("a") as edited:
            edited.write("Constraint Edited(value: Value) -> Value => value;\n")
        return wall_time([TOOLS / "refold-opt", "--refold=sequence=refold_optimize", path],
                         REFOLD_RULE_PATH=folder)


def time_sequences(inputs: list[Path], greedy: Path) -> None:
    print_heading("Input", "Sequence", "Transform op", "`apply_patterns`", "Pass", "C++", "C")
    for path in inputs:
        for name in re.findall(r"named_sequence @(\w+)", SCRIPTS):
            times = least_times(path, [sequence(name), sequence(name, greedy), as_pass(name)], RUNS)
            for api in ("c++", "c"):
                times.append(min(float(run([TOOLS / "refold-api-timer", api, name, path]))
                                 for _ in range(RUNS)))
            print_row(path.stem, f"`{name}`", *times)


def time_commands(inputs: list[Path]) -> None:
    print_heading("Whole process", *(path.stem for path in inputs))
    commands: dict[str, Command] = {
        "`mlir-opt` alone": [LLVM / "mlir-opt"],
        "`mlir-opt` with the transform dialect": [LLVM / "mlir-opt", "--transform-preload-library"],
        "`mlir-opt` with `refold_optimize`": [LLVM / "mlir-opt", *sequence("refold_optimize")],
        "`refold explain`": [TOOLS / "refold", "explain"]}
    for title, command in commands.items():
        print_row(title, *(wall_time([*command, path]) for path in inputs))
    for file in ("tensor/extract.pdll", "refold.pdll"):
        print_row(f"`refold-opt` with an edited `{file}`", time_after_edit(file, inputs[0]))
    print_row("`refold verify`", wall_time([TOOLS / "refold", "verify", inputs[0]]))
    print_row("`refold compile rules/tensor/extract.pdll`",
              wall_time([TOOLS / "refold", "compile", ROOT / "rules/tensor/extract.pdll"]))


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        greedy, huge, many = (Path(name, f"{stem}.mlir") for stem in (
            "greedy", "3 functions of 20,000 ops", "3,000 functions of 20 ops"))
        greedy.write_text(with_apply_patterns(SCRIPTS))
        huge.write_text(mixed_module(60_000, 20_000))
        many.write_text(mixed_module(60_000, 20))
        inputs = [ROOT / "docs/example.mlir", huge, many, *map(Path, sys.argv[1:])]
        time_sequences(inputs, greedy)
        print()
        time_commands(inputs)


if __name__ == "__main__":
    main()
