"""Times programs that read through a view, with and without refold_optimize."""
import itertools
import tempfile
from pathlib import Path

from common import compile_library, optimise, race, sequence

N = 512
TO_LLVM = """--one-shot-bufferize --buffer-deallocation-pipeline --convert-bufferization-to-memref
 --convert-linalg-to-loops --expand-strided-metadata --lower-affine --convert-scf-to-cf
 --convert-func-to-llvm=use-bare-ptr-memref-call-conv --convert-to-llvm
 --reconcile-unrealized-casts""".split()

# Each makes %view, of half the rows of %t or more, from the matrix %t of type TYPE.
VIEWS = {
    "contiguous": "%view = tensor.cast %t : TYPE to TYPE",
    "sliced": "%view = tensor.extract_slice %t[0, 0] [SIZE, HALF] [1, 1] : TYPE to NARROW",
    "transposed": """%init = tensor.empty(BOTH) : TYPE
      %view = linalg.transpose ins(%t : TYPE) outs(%init : TYPE) permutation = [1, 0]""",
    "padded": """%view = tensor.pad %t low[1, 1] high[1, 1] {
      ^bb0(%i: index, %j: index): tensor.yield %zero : i32 } : TYPE to PADDED""",
    "concatenated": "%view = tensor.concat dim(1) %t, %t : (TYPE, TYPE) -> WIDE",
    "broadcast": """%row = tensor.extract_slice %t[0, 0] [1, SIZE] [1, 1] : TYPE to ROW
      %init = tensor.empty(BOTH) : TYPE
      %view = linalg.broadcast ins(%row : ROW) outs(%init : TYPE) dimensions = [0]""",
}
SHAPES = {"TYPE": (N, N), "NARROW": (N, N // 2), "PADDED": (N + 2, N + 2), "WIDE": (N, 2 * N)}
RESULTS = {"sliced": "NARROW", "padded": "PADDED", "concatenated": "WIDE"}


def kernel(view: str, reads: str, is_static: bool) -> str:
    """Sums elements of the flattened view. Dynamic sizes are N, but only at run time."""
    rows, columns = SHAPES[RESULTS.get(view, "TYPE")]
    count, step = {"one": (1, 1), "a few": (12, 5003), "all": (rows * columns, 1)}[reads]
    flat = f"tensor<{rows * columns if is_static else '?'}xi32>"
    text = f"""func.func @kernel(%in: memref<{N}x{N}xi32>, %out: memref<2xi32>) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %zero = arith.constant 0 : i32
      %stored = memref.load %out[%c1] : memref<2xi32>
      %nothing = arith.index_cast %stored : i32 to index
      %n = affine.apply affine_map<()[s] -> (s + {N})>()[%nothing]
      %half = affine.apply affine_map<()[s] -> (s floordiv 2)>()[%n]
      %memory = memref.reinterpret_cast %in to offset: [0], sizes: [SIZE, SIZE], strides: [SIZE, 1]
          : memref<{N}x{N}xi32> to MEMORY
      %t = bufferization.to_tensor %memory restrict : MEMORY to TYPE
      {VIEWS[view]}
      %flat = tensor.collapse_shape %view [[0, 1]] : {RESULTS.get(view, "TYPE")} into {flat}
      %length = tensor.dim %flat, %c0 : {flat}
      %sum = affine.for %k = 0 to {"%length" if reads == "all" else count}
          iter_args(%total = %zero) -> i32 {{
        %at = affine.apply affine_map<(k)[s] -> (k * {step} + s)>(%k)[%nothing]
        %x = tensor.extract %flat[%at] : {flat}
        %next = arith.addi %total, %x : i32
        affine.yield %next : i32
      }}
      memref.store %sum, %out[%c0] : memref<2xi32>
      return
    }}"""
    size = str(N) if is_static else "?"
    words = {name: f"tensor<{'%dx%d' % shape if is_static else '?x?'}xi32>"
             for name, shape in SHAPES.items()}
    words.update(ROW=f"tensor<{size}xi32>", MEMORY=f"memref<{size}x{size}xi32>",
                 SIZE=str(N) if is_static else "%n", HALF=str(N // 2) if is_static else "%half",
                 BOTH="" if is_static else "%n, %n")
    for word, meaning in words.items():
        text = text.replace(word, meaning)
    return text


def main() -> None:
    columns = list(itertools.product([True, False], ["one", "a few", "all"]))
    print("| Source |", *(f"{'Static' if s else 'Dynamic'}, {reads} |" for s, reads in columns))
    print("|---|" + "--:|" * len(columns))
    with tempfile.TemporaryDirectory() as name:
        for view in VIEWS:
            cells = []
            for is_static, reads in columns:
                module = kernel(view, reads, is_static)
                versions = [module, optimise(module, sequence("refold_optimize"))]
                before, after = race([
                    compile_library(optimise(version, TO_LLVM), Path(name, f"{number}.so"))
                    for number, version in enumerate(versions)], 4 * N * N, "i32")
                ratio = before / after
                cells.append(f"{ratio:.2f} |" if ratio < 10 else f"{ratio:,.0f} |")
            print(f"| {view} |", *cells, flush=True)


if __name__ == "__main__":
    main()
