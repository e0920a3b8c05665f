"""Measures how time and memory grow with the input, and what a second thread gains."""
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Callable

from common import LLVM, as_pass, least_times, print_heading, print_row, sequence
from rewriting import JOBS, OPS_IN_A_FUNCTION, module_for

MATRIX, FLAT = "tensor<?x?xf32>", "tensor<?xf32>"


def function(body: list[str], result: str) -> str:
    return "\n".join([f"func.func @f(%t0: {MATRIX}, %i: index, %n: index, %s0: f32) -> f32 {{",
                      *body, f"return {result} : f32", "}"])


def chain(link: Callable[[int], str]) -> Callable[[int], str]:
    """One read behind many links, each of which makes %t{k + 1} from %t{k}."""
    return lambda length: function(
        [*map(link, range(length)), f"%x = tensor.extract %t{length}[%i, %i] : {MATRIX}"], "%x")


def reshapes(k: int) -> str:
    return f"""%f{k} = tensor.collapse_shape %t{k} [[0, 1]] : {MATRIX} into {FLAT}
      %t{k + 1} = tensor.expand_shape %f{k} [[0, 1]] output_shape [%n, %i] : {FLAT} into {MATRIX}"""


def slices(k: int) -> str:
    return f"%t{k + 1} = tensor.extract_slice %t{k}[%i, 1] [%n, %n] [1, 2] : {MATRIX} to {MATRIX}"


def transposed_slices(k: int) -> str:
    return f"""%v{k} = tensor.extract_slice %t{k}[%i, 1] [%n, %n] [1, 1] : {MATRIX} to {MATRIX}
      %e{k} = tensor.empty(%n, %n) : {MATRIX}
      %t{k + 1} = linalg.transpose ins(%v{k} : {MATRIX}) outs(%e{k} : {MATRIX})
          permutation = [1, 0]"""


def readers(count: int) -> str:
    pad = f"""%p = tensor.pad %t0 low[1, 1] high[1, 1] {{
      ^bb0(%a: index, %b: index): tensor.yield %s0 : f32 }} : {MATRIX} to {MATRIX}
      %view = tensor.collapse_shape %p [[0, 1]] : {MATRIX} into {FLAT}"""
    return function([pad, *(f"""%k{k} = arith.constant {k} : index
      %x{k} = tensor.extract %view[%k{k}] : {FLAT}
      %s{k + 1} = arith.addf %s{k}, %x{k} : f32""" for k in range(count))], f"%s{count}")


INPUTS: dict[str, tuple[Callable[[int], str], str]] = {
    "Chain of reshapes": (chain(reshapes), "refold_fold_tensors"),
    "Chain of slices": (chain(slices), "refold_fold_tensors"),
    "Chain of slices and transposes": (chain(transposed_slices), "refold_optimize"),
    "Readers of one view": (readers, "refold_fold_tensors"),
    "Readers of one view, weighing cost": (readers, "refold_optimize"),
    "Shape computations": (lambda n: module_for(JOBS[1], 10 * n, 10 * n), "refold_lower_shapes"),
    "Reductions": (lambda n: module_for(JOBS[2], 10 * n, 10 * n), "refold_lower_reductions"),
}


def peak_megabytes(path: Path, flags: list[str], output: Path) -> float:
    process = subprocess.Popen([LLVM / "mlir-opt", path, *flags, "-o", output])
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return float(usage.ru_maxrss) / 1024


def measure_growth(path: Path) -> None:
    print_heading("Input", "2,000, ms", "20,000, ms", "Time, growth", "Memory, growth",
                  "Memory over parsing and printing")
    output, unused = path.with_suffix(".out"), path.with_suffix(".unused")
    for title, (generate, name) in INPUTS.items():
        times, peaks = [], []
        for size in (2_000, 20_000):
            path.write_text(generate(size))
            times += least_times(path, [sequence(name)], runs=5)
            peaks.append(peak_megabytes(path, sequence(name), output))
        floor = max(peak_megabytes(text, [], unused) for text in (path, output))
        print_row(title, *times, times[1] / times[0], peaks[1] / peaks[0],
                  f"{peaks[1] / floor:.2f}")


def measure_threads(path: Path) -> None:
    print_heading("1,000 functions", "One thread, ms", "All threads, ms", "Gain")
    for job in JOBS:
        path.write_text(module_for(job, 1000 * OPS_IN_A_FUNCTION, OPS_IN_A_FUNCTION))
        flags = as_pass(job.sequence)
        one, several = least_times(path, [[*flags, "--mlir-disable-threading"], flags], runs=7)
        print_row(job.name, one, several, f"{one / several:.2f}")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        measure_growth(Path(name, "input.mlir"))
        print()
        measure_threads(Path(name, "input.mlir"))


if __name__ == "__main__":
    main()
