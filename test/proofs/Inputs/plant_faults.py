"""plant_faults.py ROOT: edits one rule file at a time, and expects a refutation."""
import concurrent.futures
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile

from toolchain import Failed, run_lowered

# The rule, the file to edit, the right text and the wrong text. Faults in natives'
# results are planted where the result is used.
FAULTS = [
    # Swapped strides.
    ("ExtractOfExpand", "prelude/lists", "Mul(indices, Strides(sizes, groups))",
     "Mul(indices, Pick(Strides(sizes, groups), Order(Sub(Zero(), Positions(sizes)))))"),
    # Shows only once a size passes a million.
    ("ExtractOfExpand", "tensor/extract", "Linearize(read.indices, view.sizes,",
     'Linearize(read.indices, Min(view.sizes, Ints(attr<"1000000">)),'),
    ("ExtractOfExpand", "tensor/extract", "Linearize(read.indices, view.sizes, view.groups)",
     "Mul(Linearize(read.indices, view.sizes, view.groups), Two())"),
    ("ExtractOfCollapse", "tensor/extract", "Sizes(view.source), view.groups)",
     "Add(Sizes(view.source), One()), view.groups)"),
    ("ExtractOfCollapse", "tensor/extract", "Delinearize(read.indices,",
     "Delinearize(Add(read.indices, One()),"),
    ("ExtractOfReshape", "tensor/extract", "Refined(view.0, extents)",
     "Add(Refined(view.0, extents), One())"),
    ("ExtractOfSlice", "tensor/extract", "Mul(steps, view.strides)", "steps"),
    ("ExtractOfSlice", "tensor/extract", "Add(view.offsets,", "Add(Zero(),"),
    # An inverted permutation.
    ("ExtractOfLinalgTranspose", "tensor/extract", "Inverse(Ints(permutation))",
     "Ints(permutation)"),
    ("ExtractOfLinalgBroadcast", "tensor/extract", "Among(Ints(added),", "Among(Zero(),"),
    ("ExtractOfPad", "tensor/branch", "Sub(indices, pad.low)", "Sub(indices, pad.high)"),
    ("ExtractOfPad", "tensor/branch", "Below(indices, sizes)", "Less(indices, sizes)"),
    ("ExtractOfPad", "tensor/branch", "If(condition, ifTrue", "Select(condition, ifTrue"),
    ("ExtractOfConcat", "tensor/branch", "Less(position, Add(", "AtMost(position, Add("),
    ("ExtractOfInsertSlice", "tensor/branch", "Equal(Mul(steps, stride), distance)", "True()"),
    ("ExtractOfPack", "tensor/branch", "Inverse(OuterDims(view, rank))", "Iota(rank)"),
    ("ExtractOfUnpack", "tensor/branch", "Rem(read.indices, tile)", "Div(read.indices, tile)"),
    ("ExtractOfFromElementsDynamic", "prelude/control", "Equal(position, Positions(list))",
     "Equal(position, Add(Positions(list), One()))"),
    ("DimOfCollapse", "tensor/dim", "Products(Sizes", "Sums(Sizes"),
    ("DimOfPad", "tensor/dim", "Add(pad.low, pad.high)", "pad.low"),
    ("DimOfConcat", "tensor/dim", "Sum(Dim(parts", "Product(Dim(parts"),
    ("InsertIntoExpand", "tensor/insert", "Linearize(indices, view.sizes, view.groups)",
     "Sums(indices, view.groups)"),
    ("SliceOfExpand", "tensor/slice", "Select(IsUnit(count), strides, One())",
     "Repeat(One(), Length(count))"),
    ("SliceOfSlice", "tensor/slice", "Scatter(old.strides, view.kept, rank, One()), view.strides",
     "Scatter(old.strides, view.kept, rank, One()), One()"),
    ("SliceOfCollapse", "tensor/slice", "Or(isOutermost, fits)", "True()"),
    ("ReadOfExpand", "tensor/boxes", "Or(old.isSafe, NoneBefore(", "Or(True(), NoneBefore("),
    # A maximum in place of a broadcast.
    ("BroadcastTwo", "shape/broadcast", "Select(Equal(x, One()), y, x)", "Max(x, y)"),
    ("BroadcastTwo", "shape/broadcast", "If(Less(i, padding), One()",
     "If(Less(i, padding), Zero()"),
    ("IsBroadcastableTwo", "shape/broadcast", "Equal(y, One()), Equal(x, y)",
     "False(), Equal(x, y)"),
    ("ShapeEqMany", "shape/values", "And(Equal(Count(a), Count(b)),", "And(True(),"),
    ("DivSizes", "shape/sizes", "FloorDiv(", "Div("),
    ("MinSizes", "shape/sizes", "Min(Payload(a)", "Max(Payload(a)"),
    ("NumElements", "shape/sizes", "i, soFar, One(),", "i, soFar, Two(),"),
    ("SplitAt", "shape/shapes", "Add(asked, count)", "Sub(Zero(), asked)"),
    ("ConcatShapes", "shape/shapes", "ElementAt(Payload(b), Sub(i, split))",
     "ElementAt(Payload(b), Zero())"),
    ("IndexCastRoundTrip", "shape/casts", 'Bits(root, value, attr<"64">)', "Zero()"),
    ("VectorExtractOfTranspose", "vector/fold/extract", "Inverse(leading)", "leading"),
    ("VectorExtractOfShapeCastInRow", "vector/fold/extract", "Add(start, Iota(length))",
     "Iota(length)"),
    # Reordered float adds, twice.
    ("ReductionOfTranspose", "vector/fold/reduction", "IsSorted(steps)", "True()"),
    ("ReduceByButterfly", "vector/lower/reordered", "Not(KeepsOrder(old.kind, old.source))",
     "True()"),
    # A wrong neutral value.
    ("MaskToNeutral", "vector/prepare/masks", "Neutral(old.kind, Element",
     'Neutral(attr<"#vector.kind<add>">, Element'),
    ("SplitCreateMask", "vector/prepare/masks", "Min(Max(end, Zero()), size)", "Min(end, size)"),
    ("MaximumOnKeys", "vector/prepare/elements", "Sub(infinity, bits)", "Sub(Zero(), bits)"),
    ("ReduceByButterfly", "vector/lower/butterfly", "Xor(lanes, stride)", "lanes"),
    # An element that is added twice.
    ("ReduceByButterfly", "vector/lower/layout", "isReduced)), overlaps)", "isReduced)), One())"),
    ("ReduceByRows", "vector/outer", "Rows(ShapeCast(Transpose(old.mask, order)",
     "Rows(ShapeCast(old.mask"),
]
root = pathlib.Path(sys.argv[1])
TARGETS = pathlib.Path(__file__).with_name("targets.mlir").read_text().split("\n\n")


def plant(fault):
    rule, name, right, wrong = fault
    with tempfile.TemporaryDirectory() as folder:
        rules = shutil.copytree(root / "rules", pathlib.Path(folder, "rules"))
        edited, program = rules / f"{name}.pdll", pathlib.Path(folder, "shows-it.mlir")
        assert right in edited.read_text(), fault
        edited.write_text(edited.read_text().replace(right, wrong))
        home = next(path for path in rules.rglob("*.pdll")
                    if f"Pattern {rule} " in path.read_text())
        targets = pathlib.Path(folder, "targets.mlir")
        targets.write_text(next(part for part in TARGETS if rule in part.split("\n")[0].split()))
        done = subprocess.run(
            ["refold", "verify", f"--rules={home}", f"--reproducer={program}", "--timeout=20",
             targets], text=True, capture_output=True,
            env={**os.environ, "REFOLD_RULE_PATH": str(rules)})
        is_refuted = done.returncode == 1 and f"'{rule}' is refuted" in done.stdout
        if not is_refuted or not program.exists():
            return f"{fault} is not refuted:\n{done.stdout[-700:]}{done.stderr[:700]}"
        try:
            printed = run_lowered(program.read_text())
        except Failed as failure:
            return None if "exited with -" in str(failure) else f"{fault}: {failure}"
        return None if len(set(printed)) == 2 else f"{fault} does not show:\n{done.stdout}"


with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
    sys.exit("\n".join(filter(None, pool.map(plant, FAULTS))) or None)
