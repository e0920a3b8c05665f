"""Times rewriting itself, beside stock MLIR's C++ for the same job.

Times are those of the passes, with the loading of scripts and rules included.
"""
import itertools
import tempfile
from pathlib import Path
from typing import Callable, NamedTuple

from common import as_pass, geomean, least_times, print_heading, print_row, sequence

OPS_IN_A_FUNCTION = 200


class Job(NamedTuple):
    name: str
    sequence: str
    stock: list[str]
    signature: str
    # Ten ops that turn %x{i} into %x{i + 1}.
    step: Callable[[int], str]
    carried: str


def padding(i: int, source: str, op: str, of: str, count: int) -> str:
    """`count` ops that no rule matches."""
    names = [source, *(f"%p{i}_{k}" for k in range(count - 1)), f"%x{i + 1}"]
    return "\n".join(f"{result} = {op} {operand}, %x{i} : {of}"
                     for operand, result in zip(names, names[1:]))


JOBS = [
    Job("Extract of collapse", "refold_fold_tensors",
        ["--test-tensor-transform-patterns=test-fold-extract-from-collapse-shape"],
        "%t: tensor<4x6x8xindex>",
        lambda i: f"""%v{i} = tensor.collapse_shape %t [[0, 1, 2]]
                          : tensor<4x6x8xindex> into tensor<192xindex>
                      %e{i} = tensor.extract %v{i}[%x{i}] : tensor<192xindex>
                      {padding(i, f"%e{i}", "arith.muli", "index", 8)}""", "index"),
    Job("Ranked shapes", "refold_lower_shapes", ["--convert-shape-to-std", "--canonicalize"],
        "%t: tensor<?x?xf32>, %u: tensor<?x1xf32>",
        lambda i: f"""%a{i} = shape.shape_of %t : tensor<?x?xf32> -> tensor<2xindex>
                      %b{i} = shape.shape_of %u : tensor<?x1xf32> -> tensor<2xindex>
                      %s{i} = shape.broadcast %a{i}, %b{i}
                          : tensor<2xindex>, tensor<2xindex> -> tensor<2xindex>
                      %k{i} = arith.constant {i % 2} : index
                      %e{i} = shape.get_extent %s{i}, %k{i} : tensor<2xindex>, index -> index
                      {padding(i, f"%e{i}", "arith.muli", "index", 5)}""", "index"),
    Job("Outer reductions", "refold_lower_reductions_outer", ["--lower-vector-multi-reduction"],
        "%v: vector<4x8xf32>",
        lambda i: f"""%e{i} = vector.multi_reduction <add>, %v, %x{i} [1]
                          : vector<4x8xf32> to vector<4xf32>
                      {padding(i, f"%e{i}", "arith.mulf", "vector<4xf32>", 9)}""",
        "vector<4xf32>"),
]


def module_for(job: Job, ops: int, ops_in_a_function: int) -> str:
    steps = min(ops, ops_in_a_function) // 10
    body = "\n".join(map(job.step, range(steps)))
    return "\n".join(
        f"func.func @f{number}(%x0: {job.carried}, {job.signature}) -> {job.carried} {{\n"
        f"{body}\nreturn %x{steps} : {job.carried}\n}}" for number in range(ops // (steps * 10)))


def main() -> None:
    print_heading("Job", "Ops", "Functions", "Stock, ms", "Script, ms", "Pass, ms",
                  "Script, speed-up", "Pass, speed-up")
    ratios = []
    with tempfile.TemporaryDirectory() as name:
        path = Path(name, "input.mlir")
        for job, ops in itertools.product(JOBS, (20_000, 200_000)):
            for size in (ops, OPS_IN_A_FUNCTION):
                path.write_text(module_for(job, ops, size))
                stock, script, direct = least_times(
                    path, [job.stock, sequence(job.sequence), as_pass(job.sequence)],
                    runs=25 if ops < 100_000 else 5)
                ratios.append((stock / script, stock / direct))
                print_row(job.name, f"{ops:,}", f"{ops // size:,}", stock, script, direct,
                          *ratios[-1])
    print_row("Geometric mean", *[""] * 5, *map(geomean, zip(*ratios)))


if __name__ == "__main__":
    main()
