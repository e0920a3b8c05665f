"""long_inputs.py KIND COUNT: prints a valid function that a careless driver would choke on."""
import sys

kind, count = sys.argv[1], int(sys.argv[2])
LINE, SQUARE = "tensor<?xindex>", "tensor<4x4xindex>"


def each(step):
    return "\n".join(step(k, k + 1) for k in range(count))


def read(tensor, of, at, k):
    return (f"%x{k} = tensor.extract {tensor}[{at}] : {of}\n"
            f"%sum{k + 1} = arith.addi %sum{k}, %x{k} : index")


BODIES = {
    # Each transpose can go only once the next one has.
    "outs": lambda: each(lambda k, n: (
        f"%s{n} = linalg.transpose ins(%square : {SQUARE}) outs(%s{k} : {SQUARE}) "
        "permutation = [1, 0]\n" + read(f"%s{n}", SQUARE, "%i, %i", k))),
    "slices": lambda: each(lambda k, n: (
        f"%t{n} = tensor.extract_slice %t{k}[1] [%i] [1] : {LINE} to {LINE}\n"
        + read(f"%t{n}", LINE, "%i", k))),
    # The product of the strides wraps around.
    "strides": lambda: each(lambda k, n: (
        f"%t{n} = tensor.extract_slice %t{k}[1] [%i] [2] : {LINE} to {LINE}")) + (
        f"\n%sum{count} = tensor.extract %t{count}[%i] : {LINE}"),
    "pads": lambda: each(lambda k, n: (
        f"%t{n} = tensor.pad %t{k} low[1] high[0] {{ ^bb0(%j: index): tensor.yield %i : index }} "
        f": {LINE} to {LINE}\n" + read(f"%t{n}", LINE, "%i", k))),
    "casts": lambda: each(lambda k, n: (
        f"%t{n} = tensor.cast %t{k} : {LINE} to {LINE}\n"
        f"%u{n} = tensor.extract_slice %t{n}[%i] [%i] [1] : {LINE} to {LINE}\n"
        + read(f"%u{n}", LINE, "%i", k))),
    # The size of each is needed twice for that of the next.
    "sizes": lambda: each(lambda k, n: (
        f"%t{n} = tensor.concat dim(0) %t{k}, %t{k} : ({LINE}, {LINE}) -> {LINE}")) + (
        f"\n%c0 = arith.constant 0 : index\n%sum{count} = tensor.dim %t{count}, %c0 : {LINE}"),
    # Each shape is read for the next two.
    "shapes": lambda: f"%t1 = shape.broadcast %t0 : {LINE} -> {LINE}\n" + each(lambda k, n: (
        f"%t{n + 1} = shape.broadcast %t{k}, %t{n} : {LINE}, {LINE} -> {LINE}")) + (
        f"\n%sum{count} = tensor.extract %t{count + 1}[%i] : {LINE}"),
    # The plan for the first reduction takes far more memory than the others.
    "plans": lambda: (
        "%v = vector.broadcast %i : index to vector<2x2000xindex>\n"
        "%r0 = vector.broadcast %i : index to vector<2xindex>\n"
        "%w = vector.broadcast %i : index to vector<2x2xindex>\n"
        "%large = vector.multi_reduction <add>, %v, %r0 [1] "
        ": vector<2x2000xindex> to vector<2xindex>\n"
        + each(lambda k, n: f"%r{n} = vector.multi_reduction <add>, %w, %r{k} [1] "
                            ": vector<2x2xindex> to vector<2xindex>")
        + f"\n%sum{count} = vector.extract %r{count}[0] : index from vector<2xindex>"),
    # The size may not become the counter, which the last op could not take as a symbol.
    "affine": lambda: (
        f"%c0 = arith.constant 0 : index\n%sum{count} = arith.constant 0 : index\n"
        "affine.parallel (%p) = (1) to (8) {\n"
        f"%part = tensor.extract_slice %t0[0] [%p] [1] : {LINE} to {LINE}\n"
        f"%d0 = tensor.dim %part, %c0 : {LINE}\n"
        + each(lambda k, n: f"%d{n} = affine.apply affine_map<(d) -> (d + 1)>(%d{k})")
        + f"\n%last = affine.apply affine_map<()[s] -> (s ceildiv 4)>()[%d{count}]\n"
        "vector.print %last : index\n}"),
}
print(f"func.func @f(%t0: {LINE}, %s0: {SQUARE}, %square: {SQUARE}, %i: index, %sum0: index) "
      f"-> index {{\n{BODIES[kind]()}\nreturn %sum{count} : index\n}}")
