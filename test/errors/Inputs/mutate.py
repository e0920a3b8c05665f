"""mutate.py ROOT COUNT: damaged rule files end in success or a located error."""
import concurrent.futures
import os
import pathlib
import random
import re
import subprocess
import sys
import tempfile

root, count = pathlib.Path(sys.argv[1]), int(sys.argv[2])
sources = [path for path in sorted((root / "rules").rglob("*.pdll"))
           if re.search("^Pattern ", path.read_text(), re.M)]


def mutated_text(draw, text):
    tokens = list(re.finditer(r'"(?:\\.|[^"\n])*"|\w+|\S', re.sub(
        "//.*", lambda comment: " " * len(comment[0]), text)))
    victim, other = draw.choice(tokens), draw.choice(tokens)
    kind = draw.choice(["drop", "swap", "rename", "rename", "rename", "cut"])
    if kind == "cut":
        return text[:victim.start()]
    if kind == "swap":
        first, second = sorted([victim, other], key=re.Match.start)
        return (text[:first.start()] + second[0] + text[first.end():second.start()] +
                first[0] + text[second.end():])
    if kind == "rename":
        # A word for a nearby word of the same case often still compiles.
        words = [t for t in tokens if t[0].isalpha()]
        victim = draw.choice(words)
        other = draw.choice([t for t in words if abs(t.start() - victim.start()) < 300
                             and t[0][0].isupper() == victim[0][0].isupper()])
    return text[:victim.start()] + other[0] * (kind == "rename") + text[victim.end():]


def mutated_bytes(draw, data):
    at = draw.randrange(len(data))
    return draw.choice([data[:at], data[:at] + data[at + 1:],
                        data[:at] + draw.randbytes(1) + data[at + 1:]])


def attempt(seed):
    draw = random.Random(seed)
    source = draw.choice(sources)
    payload = root / "test" / source.relative_to(root).with_suffix(".mlir")
    with tempfile.TemporaryDirectory() as folder:
        if seed % 5:
            rules = pathlib.Path(folder, "rules.pdll")
            rules.write_text(mutated_text(draw, source.read_text()))
        else:
            rules = pathlib.Path(folder, "rules.mlirbc")
            subprocess.run(["refold", "compile", source, "-o", rules], check=True)
            rules.write_bytes(mutated_bytes(draw, rules.read_bytes()))
        done = subprocess.run(["refold-opt", payload, f"--refold=rules={rules}"],
                              text=True, errors="replace", capture_output=True,
                              timeout=120)
    located = re.search(r"rules\.(pdll|mlirbc):\d+:\d+: error: (?!.*failed on this)",
                        done.stderr)
    if done.returncode == 0 or done.returncode == 1 and located:
        return None
    return f"seed {seed}, {source.name}: exit {done.returncode}\n{done.stderr[:400]}"


with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
    sys.exit("\n".join(filter(None, pool.map(attempt, range(count)))) or None)
