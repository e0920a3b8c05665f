"""The tools that the benchmarks run, and how generated code is timed."""
import json
import math
import subprocess
from pathlib import Path
from typing import Iterable, Sequence, Union

ROOT = Path(__file__).resolve().parents[2]
LLVM = Path(subprocess.check_output(["llvm-config-22", "--bindir"], text=True).strip())
PLUGIN = ROOT / "build/lib/libRefold.so"
Command = Sequence[Union[str, Path]]


def run(command: Command, text: str = "") -> str:
    return subprocess.run(command, input=text, text=True, stdout=subprocess.PIPE,
                          check=True).stdout


def sequence(name: str, scripts: Path = ROOT / "transforms") -> list[str]:
    """The flags that make stock mlir-opt run one of refold's named sequences."""
    return [f"--load-dialect-plugin={PLUGIN}",
            f"--transform-preload-library=transform-library-paths={scripts}",
            f"--transform-interpreter=entry-point={name}"]


def optimise(module: str, flags: Iterable[str]) -> str:
    return run([LLVM / "mlir-opt", *flags], module)


def as_pass(name: str) -> list[str]:
    """The flags that make stock mlir-opt run a sequence through the pass plugin."""
    return [f"--load-pass-plugin={PLUGIN}",
            f"--pass-pipeline=builtin.module(refold{{sequence={name}}})"]


def pass_time(path: Path, flags: Iterable[str]) -> float:
    """Milliseconds for everything but parsing and printing, without the verifier."""
    report = subprocess.run(
        [LLVM / "mlir-opt", path, *flags, "--mlir-timing", "--mlir-output-format=json",
         "--verify-each=false", "--emit-bytecode", "-o", "/dev/null"],
        text=True, capture_output=True, check=True).stderr
    return 1000 * sum(float(row["wall"]["duration"]) for row in json.loads(report)
                      if row["name"] not in ("Parser", "Output", "Rest", "Total"))


def least_times(path: Path, contenders: Sequence[list[str]], runs: int) -> list[float]:
    """The best pass time of each, taking turns so that drift hits all alike."""
    rounds = [[pass_time(path, flags) for flags in contenders] for _ in range(runs)]
    return [min(times) for times in zip(*rounds)]


def print_row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:,.1f}" if isinstance(cell, float) else str(cell)
                          for cell in cells), "|", flush=True)


def print_heading(*titles: str) -> None:
    print_row(*titles)
    print("|---|" + "--:|" * (len(titles) - 1))


def geomean(numbers: Sequence[float]) -> float:
    return math.exp(sum(map(math.log, numbers)) / len(numbers))


def compile_library(module: str, path: Path, cpu: str = "native") -> Path:
    """Compiles a module of the LLVM dialect at -O3 to a shared library."""
    code = run([LLVM / "mlir-translate", "--mlir-to-llvmir"], module)
    triple = run([LLVM / "llvm-config", "--host-target"]).strip()
    target = ["-O3", f"-mcpu={cpu}", f"-mtriple={triple}"]
    code = run([LLVM / "opt", "-S", *target], code)
    code = run([LLVM / "llc", *target, "--relocation-model=pic",
                "--align-all-nofallthru-blocks=6"], code)
    run([LLVM / "clang", "-shared", "-x", "assembler", "-", "-o", path,
         f"-L{LLVM}/../lib", f"-Wl,-rpath,{LLVM}/../lib", "-lmlir_c_runner_utils"], code)
    return path


def race(libraries: Sequence[Path], size: int, kind: str) -> list[float]:
    """Nanoseconds for each library's kernel; fails unless all give the same bytes."""
    timer = libraries[0].parent / "timer"
    if not timer.exists():
        run(["cc", "-std=gnu23", "-O2", Path(__file__).with_name("timer.c"), "-o", timer])
    return list(map(float, run([timer, kind, str(size), *libraries]).split()))
