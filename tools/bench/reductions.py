"""Times the code for vector.multi_reduction from refold and from stock pipelines.

A case is SHAPE:ELEMENT:KIND:DIMS[:masked], such as 4x8x16:f32:add:0,2.
"""
import argparse
import math
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import LLVM, compile_library, geomean, optimise, race, run, sequence

CASES = """4x8:f32:add:1 8x8:f32:add:1 16x16:f32:add:1 4x64:f32:add:1 12x32:f32:mul:1
 64x3:f32:add:1 8x8:f64:mul:1 4x8x16:f32:add:1 8x32:f32:add:0,1 8x32:f32:maximumf:1
 7x13:f32:minnumf:1 32x4:f64:minnumf:0 16x16:i32:add:1 7x13:i32:add:1 4x8x16:i32:add:0,2
 16x16:i8:add:1 8x32:i8:mul:1 4x64:i16:xor:1 8x8:f32:add:1:masked
 16x16:i32:maxsi:1:masked""".split()
TO_LLVM = """--convert-vector-to-scf=full-unroll --lower-affine --convert-scf-to-cf
 --convert-vector-to-llvm --convert-func-to-llvm=use-bare-ptr-memref-call-conv
 --convert-to-llvm --reconcile-unrealized-casts""".split()
INPUT_BYTES = 16384


def stock_pipelines(folder: Path) -> list[list[str]]:
    """Both stock strategies, with each way to lower the transposes they make."""
    afterwards: list[list[str]] = [[], ["--canonicalize", "--cse"]]
    for number, how in enumerate(['"eltwise"', '"shuffle_1d"', '"shuffle_16x16"',
                                  '"shuffle_16x16" avx2_lowering_strategy = true']):
        script = folder / f"transposes{number}.mlir"
        script.write_text(f"""module attributes {{transform.with_named_sequence}} {{
          transform.named_sequence @__transform_main(
              %m: !transform.any_op {{transform.readonly}}) {{
            transform.apply_patterns to %m {{
              transform.apply_patterns.vector.lower_transpose lowering_strategy = {how}
            }} : !transform.any_op
            transform.yield
          }} }}""")
        lower = [f"--transform-preload-library=transform-library-paths={script}",
                 "--transform-interpreter"]
        afterwards += [lower, ["--canonicalize", *lower, "--canonicalize", "--cse"]]
    return [[f"--lower-vector-multi-reduction=lowering-strategy={strategy}", *flags]
            for strategy in ("inner-parallel", "inner-reduction") for flags in afterwards]


def kernel(case: str, register_bits: int) -> tuple[str, int]:
    """A loop that reduces one tile after the other into the output; their number."""
    sizes, element, kind, dims, *masked = case.split(":")
    shape = list(map(int, sizes.split("x")))
    kept = [n for d, n in enumerate(shape) if str(d) not in dims.split(",")]
    tiles = max(2, INPUT_BYTES * 8 // (math.prod(shape) * int(element[1:])))

    def typed(container: str, extents: list[int], of: str = element) -> str:
        return f"{container}<{'x'.join([*map(str, extents), of])}>"

    def access(name: str, extents: list[int]) -> tuple[str, str]:
        return (f"{name}[{', '.join(['%tile'] + ['%c0'] * len(extents))}]",
                f"{{in_bounds = [{', '.join(['true'] * len(extents))}]}}")

    source, result = typed("vector", shape), typed("vector", kept) if kept else element
    tensor_in, tensor_out = typed("memref", [tiles, *shape]), typed("memref", [tiles, *kept])
    (read, read_flags), (write, write_flags) = access("%in", shape), access("%out", kept)
    reduce = f"vector.multi_reduction <{kind}>, %v, %acc [{dims}] : {source} to {result}"
    ends = ""
    if masked:
        mask = typed("vector", shape, "i1")
        for d, n in enumerate(shape):
            ends += (f"%n{d} = arith.constant {n + 1} : index\n"
                     f"%end{d} = arith.remui %scrambled, %n{d} : index\n")
        names = ", ".join(f"%end{d}" for d in range(len(shape)))
        ends += f"%m = vector.create_mask {names} : {mask}"
        reduce = f"vector.mask %m {{ {reduce} }} : {mask} -> {result}"
    load, store = f"memref.load {write} : {tensor_out}", f"memref.store %r, {write} : {tensor_out}"
    if kept:
        load = f"vector.transfer_read {write}, %pad {write_flags} : {tensor_out}, {result}"
        store = f"vector.transfer_write %r, {write} {write_flags} : {result}, {tensor_out}"
    target = f'#dlti.map<"max_vector_op_width" = {register_bits}>'
    return f"""module attributes {{dlti.map = {target}}} {{
      func.func @kernel(%in: {tensor_in}, %out: {tensor_out}) {{
        %c0 = arith.constant 0 : index
        %prime = arith.constant 7919 : index
        %pad = ub.poison : {element}
        affine.for %tile = 0 to {tiles} {{
          %v = vector.transfer_read {read}, %pad {read_flags} : {tensor_in}, {source}
          %acc = {load}
          %scrambled = arith.muli %tile, %prime : index
          {ends}
          %r = {reduce}
          {store}
        }}
        return
      }} }}""", tiles


def chart(rows: list[tuple[str, float]]) -> str:
    """An SVG bar chart of the speed-ups."""
    left, unit, step = 200, 60, 18
    height = step * len(rows) + 30
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + unit * 8}" '
             f'height="{height}" font-family="sans-serif" font-size="12">',
             '<rect width="100%" height="100%" fill="white"/>']
    for number, (case, ratio) in enumerate(sorted(rows, key=lambda row: -row[1])):
        y, width = step * number + 6, round(unit * min(ratio, 7))
        parts += [f'<text x="{left - 6}" y="{y + 11}" text-anchor="end">{case}</text>',
                  f'<rect x="{left}" y="{y}" width="{width}" height="14" fill="#3b6ea5"/>',
                  f'<text x="{left + width + 4}" y="{y + 11}">{ratio:.1f}x</text>']
    return "\n".join([
        *parts, f'<path d="M{left + unit} 2V{height - 20}" stroke="black" stroke-dasharray="3"/>',
        f'<text x="{left + unit}" y="{height - 6}" text-anchor="middle">'
        "the best stock pipeline for the case</text>", "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES)
    parser.add_argument("--cpu", default="native")
    parser.add_argument("--chart", type=Path, help="write an SVG chart here")
    arguments = parser.parse_args()
    macros = run([LLVM / "clang", f"-march={arguments.cpu}", "-dM", "-E", "-x", "c", "-"])
    bits = 512 if "__AVX512F__" in macros else 256 if "__AVX2__" in macros else 128

    print("| Case | Stock default, ns | Best stock, ns | refold, ns | Speed-up |\n"
          "|---|--:|--:|--:|--:|")
    rows = []
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor() as pool:
        folder = Path(name)
        pipelines = [sequence("refold_lower_reductions"), *stock_pipelines(folder)]
        for case in arguments.cases:
            module, tiles = kernel(case, bits)
            # Many pipelines give the same code, which is compiled once.
            lowered = dict.fromkeys(pool.map(
                lambda flags: optimise(optimise(module, flags), TO_LLVM), pipelines[1:]))
            modules = [optimise(optimise(module, pipelines[0]), TO_LLVM), *lowered]
            libraries = pool.map(
                lambda item: compile_library(item[1], folder / f"{item[0]}.so", arguments.cpu),
                enumerate(modules))
            shape, element = case.split(":")[:2]
            size = tiles * math.prod(map(int, shape.split("x"))) * int(element[1:]) // 8
            ours, *stock = (time / tiles for time in race(list(libraries), size, element))
            rows.append((case, min(stock) / ours))
            print(f"| `{case}` | {stock[0]:.1f} | {min(stock):.1f} | {ours:.1f} | "
                  f"{rows[-1][1]:.2f} |", flush=True)
    print(f"| Geometric mean | | | | {geomean([ratio for _, ratio in rows]):.2f} |")
    if arguments.chart:
        arguments.chart.write_text(chart(rows))


if __name__ == "__main__":
    main()
