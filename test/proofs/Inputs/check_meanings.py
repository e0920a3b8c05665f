"""check_meanings.py ROOT: `refold evaluate` agrees with mlir-runner."""
import concurrent.futures
import itertools
import os
import pathlib
import re
import sys
import tempfile

from toolchain import execute, pipe, refold

sys.path.insert(0, str(pathlib.Path(sys.argv[1], "test/random")))
import fuzz  # noqa: E402

ARITH = """addi subi muli divsi divui remsi remui ceildivsi ceildivui floordivsi minsi maxsi
 minui maxui andi ori xori""".split()
INDEX = """add sub mul divs divu rems remu ceildivs ceildivu floordivs mins maxs minu maxu
 and or xor""".split()
PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge".split()
FLOAT_PREDICATES = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split()
FLOATS = {"%nan": "0x7FC00000", "%minus0": "-0.0", "%plus0": "0.0", "%one": "1.0"}
MAPS = ["b * 3 + a", "a floordiv 3", "a ceildiv 3", "a mod 3"]


def scalar_ops():
    """Lines that each end in the type of their result."""
    for a, b in itertools.product(["%m7", "%p7", "%big"], ["%m2", "%p2"]):
        yield from (f"arith.{op} {a}, {b} : index // index" for op in ARITH)
        yield from (f"arith.{op} {a}_8, {b}_8 : i8 // i8" for op in ARITH
                    if not op.startswith(("ceil", "floor")))
        yield from (f"index.{op} {a}, {b} // index" for op in INDEX)
        for predicate in PREDICATES:
            yield f"arith.cmpi {predicate}, {a}, {b} : index // i1"
            yield f"arith.cmpi {predicate}, {a}_8, {b}_8 : i8 // i1"
            yield f"index.cmp {predicate}({a}, {b}) // i1"
        for op in ("apply", "min", "max"):
            for results in MAPS if op == "apply" else ["a, b"]:
                yield f"affine.{op} affine_map<(a, b) -> ({results})>({a}, {b}) // index"
        yield from (f"arith.{op} {a}, %p2 : index // index" for op in ("shli", "shrsi", "shrui"))
        yield from (f"index.{op} {a}, %p2 // index" for op in ("shl", "shrs", "shru"))
        yield from (f"arith.{op} {a}_8 : i8 to {to} // {to}" for op, to in [
            ("index_cast", "index"), ("index_castui", "index"), ("extsi", "i32"), ("extui", "i32")])
        yield f"arith.index_cast {a} : index to i8 // i8"
    for a, b in itertools.product(FLOATS, repeat=2):
        yield from (f"arith.cmpf {predicate}, {a}, {b} : f32 // i1"
                    for predicate in FLOAT_PREDICATES)
    yield "affine.linearize_index [%p2, %p7] by (5, 9) : index // index"


def scalar_program():
    lines = [f"{name}{suffix} = arith.constant {value} : {of}"
             for name, number in [("%m7", -7), ("%p7", 7), ("%m2", -2), ("%p2", 2),
                                  ("%big", 2 ** 62 + 77)]
             for suffix, of, value in [("", "index", number), ("_8", "i8", number % 256)]]
    lines += [f"{name} = arith.constant {value} : f32" for name, value in FLOATS.items()]
    lines += ["%d:2 = affine.delinearize_index %p7 into (9, 3) : index, index",
              "vector.print %d#0 : index", "vector.print %d#1 : index"]
    for number, line in enumerate(scalar_ops()):
        lines += [f"%r{number} = {line}", f"vector.print %r{number} : {line.split()[-1]}"]
    return "\n".join(["func.func @main() {", *lines, "return }"])


def random_programs(name):
    """Straight-line programs of one family."""
    for seed in itertools.count():
        program, = fuzz.generate(name, [seed])
        # A generator may give up before it has anything to print.
        if not program.expected:
            continue
        body = "\n".join(program.setup + program.body)
        # The loops that show results are no part of the test.
        loop = re.search(r"^(scf\.for|affine\.for|.* memref\.alloca|shape\.assuming)", body, re.M)
        body = body[:loop.start()] if loop else body
        body = re.sub(r"builtin.unrealized_conversion_cast", "tensor.cast", body)
        yield f"func.func @main() {{\n{body}\nreturn }}"


def numbers(lines):
    return [{"true": 1, "false": 0}.get(word) or int(word.replace("false", "0")) % 2 ** 64
            for line in lines for word in re.findall(r"-?\w+", line)]


def check(program):
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
        file.write(program)
        file.flush()
        meant = numbers(pipe(["refold", "evaluate", file.name], "").splitlines())
    # Stock MLIR cannot run every view and shape op, so the rules lower them. The
    # random tests check those rules against values of their own.
    ran = numbers(execute(refold(program, "rules=shape,tensor,vector/outer",
                                 then="--reconcile-unrealized-casts")))
    assert ran, f"nothing is compared in {program}"
    assert meant == ran, (program, meant, ran)


programs = [program for name in ["views", "transfers", "shapes", "extracts", "layouts"]
            for program in itertools.islice(random_programs(name), 40)]
with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
    list(pool.map(check, [scalar_program(), *programs]))
