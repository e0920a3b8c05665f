"""Asks `refold verify` about many pairs in one module."""
import collections
import pathlib
import re
import subprocess
import tempfile

from race_terms import emit, listed
from toolchain import Failed, pipe

RULES = pathlib.Path(__file__).with_name("race.pdll")
VERDICTS = "proved bounded refuted unknown unsupported vacuous".split()


def function(pair, is_rewritten=False):
    """The pair as race.pdll takes it, or as that must leave it."""
    def side(term):
        names = {v: v.name for v in pair.arguments}
        return [*emit(term, names), f"scf.yield {names[term]} : {term.type}"]
    t = pair.old.type
    return "\n".join([
        f"func.func @seed{pair.seed}({listed(f'{v}: {v.type}' for v in pair.arguments)}) -> {t} {{",
        f"%marker = arith.constant {str(not is_rewritten).lower()}",
        f"%result = scf.if %marker -> ({t}) {{", *side(pair.new if is_rewritten else pair.old),
        "} else {", *side(pair.new), "}", f"return %result : {t}", "}\n"])


def printed(pairs, is_rewritten, *options):
    module = "".join(function(pair, is_rewritten) for pair in pairs)
    return pipe(["refold-opt", "--mlir-print-local-scope", *options], module).split("func.func")[1:]


def verdicts(pairs, timeout):
    """For each seed, a verdict and the prover's report."""
    found = {}
    for pair, built, expected in zip(pairs, printed(pairs, False, f"--refold=rules={RULES}"),
                                     printed(pairs, True), strict=True):
        if built != expected:
            found[pair.seed] = "declined", f"the rule leaves{built}"
    fired = [pair for pair in pairs if pair.seed not in found]
    if not fired:
        return found
    texts = [function(pair) for pair in fired]
    seed_of_line = [pair.seed for pair, text in zip(fired, texts) for _ in text.splitlines()]
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as module:
        module.write("".join(texts))
        module.flush()
        try:
            done = subprocess.run(
                ["refold", "verify", f"--rules={RULES}", f"--timeout={timeout}", module.name],
                text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                timeout=60 + 10 * timeout * len(fired))
        except subprocess.TimeoutExpired:
            raise Failed("refold verify hangs") from None
    for verdict, report, line in re.findall(
            r"rule 'TakeElse' is (\w+)(.*?)\n[^\n]*:(\d+):\d+: where it fired", done.stdout, re.S):
        found[seed_of_line[int(line) - 1]] = verdict, report.lstrip(": ")
    counts = collections.Counter(found.setdefault(p.seed, ("proved", ""))[0] for p in fired)
    summary = "".join(re.findall(r"^TakeElse .*", done.stdout, re.M))
    stated = {word: int(n) for n, word in re.findall(rf"(\d+) ({'|'.join(VERDICTS)})", summary)}
    if done.returncode not in (0, 1, 2) or stated != counts:
        raise Failed(f"refold verify exited with {done.returncode}, and its reports add up to "
                     f"{dict(counts)}\n{done.stdout[-1000:]}")
    return found
