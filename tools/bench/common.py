"""The tools that the benchmarks run, and how generated code is timed."""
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


def sequence(name: str) -> list[str]:
    """The flags that make stock mlir-opt run one of refold's named sequences."""
    return [f"--load-dialect-plugin={PLUGIN}",
            f"--transform-preload-library=transform-library-paths={ROOT}/transforms",
            f"--transform-interpreter=entry-point={name}"]


def optimise(module: str, flags: Iterable[str]) -> str:
    return run([LLVM / "mlir-opt", *flags], module)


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
        run([LLVM / "clang", "-O2", Path(__file__).with_name("timer.c"), "-o", timer])
    return list(map(float, run([timer, kind, str(size), *libraries]).split()))
