"""Runs both sides of many pairs in one module. Each run has a row of bytes in a global, which
holds its arguments and takes its result, so nothing can be folded."""
import math
import struct

from race_inputs import HEAP, Outcome, heap_type
from race_scalars import FORMATS, wrap
from race_shaped import LARGEST
from race_terms import INDEX, Type, emit, listed
from toolchain import TO_LLVM, pipe, run_lowered

# By default, masks compare only the low 32 bits of an index.
OPTIONS = {"--convert-vector-to-llvm": "=force-32bit-vector-indices=false",
           "--one-shot-bufferize=bufferize-function-boundaries": " allow-return-allocs-from-loops"}


class Row:
    """Where each value lies in a row, and the code that moves it."""

    def __init__(self, pair):
        self.pair, self.fields, self.size = pair, {}, 0
        for v in pair.arguments:
            # A memref or tensor is its start in the heap, in bytes, and its sizes.
            self.add(v, *((INDEX, 3) if v.arguments[1] == "heap" else
                          (v.type, math.prod(v.type.shape))))
        t = pair.old.type
        self.add("heap", heap_type(pair) or INDEX, HEAP if heap_type(pair) else 0)
        self.add("sizes", INDEX, t.shape.count(None))
        self.add("result", t, LARGEST if t.kind == "tensor" else math.prod(t.shape))

    def add(self, key, t, count):
        self.fields[key] = self.size, struct.Struct(f"<{count}{FORMATS[t.element]}")
        self.size += -(-self.fields[key][1].size // 8) * 8

    def pack(self, trial):
        row = bytearray(self.size)
        for key, items in [("heap", trial.heap), *trial.values.items()]:
            if key != "heap":
                items = items.items if key.arguments[1] != "heap" else [
                    items.items.start * key.type.width // 8, *items.shape, 0][:3]
            self.fields[key][1].pack_into(row, self.fields[key][0], *items)
        return row

    def unpack(self, data, start):
        sizes, result, heap = (list(form.unpack_from(data, start + offset)) for offset, form in
                               map(self.fields.get, ("sizes", "result", "heap")))
        t = self.pair.old.type
        shape = tuple(sizes.pop(0) if n is None else n for n in t.shape)
        result = [wrap(n, 1) for n in result] if t.element == "i1" else result
        return Outcome(shape, result[:math.prod(shape)] + heap)

    def function(self, name, term, start, count):
        lines, names = [], {v: v.name for v in self.pair.arguments}

        def new(text):
            lines.append(f"%h{len(lines)} = {text}")
            return f"%h{len(lines) - 1}"

        def index(n):
            return new(f"arith.constant {n} : index")

        def view(key, t, sizes=(), skip=None):
            at = new(f"arith.addi %row, {index(self.fields[key][0])} : index")
            at = new(f"arith.addi {at}, {skip} : index") if skip else at
            t = t._replace(kind="memref")
            return new(f"memref.view %data[{at}][{listed(sizes)}] : !data to {t}"), t

        def lanes(key, t):
            stored = t.of("i8") if t.element == "i1" else t
            flat = stored.sized([math.prod(t.shape)])
            memory, memory_type = view(key, flat)
            return stored, flat, (f"{memory}[%dim0] : {memory_type}" + f", {flat}" * bool(t.kind))

        for v in self.pair.arguments:
            t = v.type
            if v.arguments[1] == "heap":
                header, header_type = view(v, INDEX.sized([3]))
                skip, *sizes = (new(f"memref.load {header}[{index(i)}] : {header_type}")
                                for i in range(1 + len(t.shape)))
                value, memory_type = view("heap", t, sizes, skip)
                if t.kind == "tensor":
                    value = new(f"bufferization.to_tensor {value} restrict : {memory_type} to {t}")
            else:
                stored, flat, place = lanes(v, t)
                value = new(f"{t.kind or 'memref'}.load {place}")
                value = new(f"vector.shape_cast {value} : {flat} to {stored}") if t.kind else value
                value = new(f"arith.trunci {value} : {stored} to {t}") if stored != t else value
            names[v] = value
        lines += emit(term, names)
        value, t = names[term], term.type
        if t.kind == "tensor":
            sizes = [new(f"tensor.dim {value}, %dim{d} : {t}")
                     for d, n in enumerate(t.shape) if n is None]
            header, header_type = view("sizes", Type("index", shape=(2,)))
            for i, size in enumerate(sizes):
                lines.append(f"memref.store {size}, {header}[%dim{i}] : {header_type}")
            memory, memory_type = view("result", t, sizes)
            lines.append(f"bufferization.materialize_in_destination {value} in writable {memory}"
                         f" : ({t}, {memory_type}) -> ()")
        else:
            stored, flat, place = lanes("result", t)
            value = new(f"arith.extui {value} : {t} to {stored}") if stored != t else value
            value = new(f"vector.shape_cast {value} : {stored} to {flat}") if t.kind else value
            lines.append(f"{t.kind or 'memref'}.store {value}, {place}")
        return each(name, start, start + count * self.size, self.size, lines)


def each(name, start, end, step, lines, before=()):
    return "\n".join([
        f"func.func @{name}() {{", *before, "%data = memref.get_global @data : !data",
        *(f"%{n} = arith.constant {v} : index"
          for n, v in dict(dim0=0, dim1=1, start=start, end=end, step=step).items()),
        "scf.for %row = %start to %end step %step {", *lines, "}", "return", "}"])


def execute(jobs):
    """For each (pair, term, trials), what the term gives on each trial."""
    data, functions, places = bytearray(8), [], []
    for pair, term, trials in jobs:
        row = Row(pair)
        places.append((row, range(len(data), len(data) + len(trials) * row.size, row.size)))
        if trials:
            functions.append(row.function(f"side{len(functions)}", term, len(data), len(trials)))
            data += b"".join(map(row.pack, trials))
    main = each("main", 0, len(data), 8, [
        "%word = memref.view %data[%row][] : !data to memref<i64>",
        "%bits = memref.load %word[] : memref<i64>", "vector.print %bits : i64"],
        [f"func.call @side{i}() : () -> ()" for i in range(len(functions))])
    module = "\n".join([
        f"!data = memref<{len(data)}xi8>",
        f'memref.global @data : !data = dense<"0x{data.hex()}"> {{alignment = 64}}',
        *functions, main])
    # That pass hoists some divisions out of loops that never run.
    passes = [name + OPTIONS.get(name, "") for name in TO_LLVM
              if name != "--loop-invariant-code-motion"]
    words = run_lowered(pipe(["mlir-opt", *passes], module))
    data = struct.pack(f"<{len(words)}q", *map(int, words))
    return [[row.unpack(data, start) for start in starts] for row, starts in places]
