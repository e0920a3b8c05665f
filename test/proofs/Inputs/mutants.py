"""The mutants of the shipped rules: each differs from a rule file in one place."""
import collections
import re

Mutant = collections.namedtuple("Mutant", "path start end text kind line rules")
Definition = collections.namedtuple("Definition", "path name is_rule start end code")

# What stays as it is: comments, and the text of an attribute, a type or an op's name.
OPAQUE = re.compile(r'//.*|#include.*|(?:attr|type)<"(?:[^"\\]|\\.)*">|op<[\w.]*>|"[\w.]*"')
OTHER_CONSTANT = {"Zero": "One", "One": "Two", "Two": "One", "None": "Zero",
                  "True": "False", "False": "True"}
# The order of their arguments is known not to matter.
COMMUTATIVE = set("Add Mul And And3 Or Or3 Xor Min Max Equal IsSame SameList SameType".split())


def definitions(path):
    """Each pattern and helper, with what is opaque blanked out."""
    code = OPAQUE.sub(lambda found: found[0][0].replace("/", " ").replace("#", " ")
                      .ljust(len(found[0])), path.read_text())
    heads = list(re.finditer(r"^(Pattern|Constraint|Rewrite) (\w+)", code, re.M))
    for head, end in zip(heads, [*(head.start() for head in heads[1:]), len(code)]):
        yield Definition(path, head[2], head[1] == "Pattern", head.end(), end, code)


def arguments_of(code, start):
    """The span of each argument of the call whose parenthesis opens before `start`."""
    spans, depth = [], 0
    for position in range(start, len(code)):
        if depth == 0 and code[position] in ",)":
            spans.append((start, position))
            start = position + 1
            if code[position] == ")":
                return spans
        depth += (code[position] in "({") - (code[position] in ")}")


def edits(definition, text, members):
    """Each edit as (start, end, new text, kind)."""
    code = definition.code
    body = re.compile(r"\{|=>").search(code, definition.start).start()

    def find(pattern, source=code, start=body):
        return re.compile(pattern, re.M).finditer(source, start, definition.end)

    for guard in find(r"^  (not )?[A-Z]\w*\([^;]*;"):
        yield *guard.span(), "", "guard"
    for call in find(r"\b([A-Z]\w*)\(|o {3,}\("):
        spans = arguments_of(code, call.end())
        for (a, b), (c, d) in zip(spans, spans[1:]) if call[1] not in COMMUTATIVE else ():
            if ":" not in code[a:d] and text[a:b].strip() != text[c:d].strip():
                yield a, d, f"{text[c:d].strip()}, {text[a:b].strip()}", "swap"
    for constant in find(rf"\b({'|'.join(OTHER_CONSTANT)})(?=\(\))"):
        yield *constant.span(), OTHER_CONSTANT[constant[0]], "constant"
    for literal in find(r'(?<=attr<")[][\w, -]*\d[][\w, -]*(?=">)', text):
        for number in re.finditer(r"-?\b(0x\w+|\d+)\b", literal[0]):
            yield (literal.start() + number.start(), literal.start() + number.end(),
                   str(int(number[0], 0) + 1), "constant")

    # A variable becomes the one that was declared last before it, or else the next.
    declared = [(name.end(), name[1] or name[2])
                for name in find(r"let (\w+) =[^;]*;|\b([a-z]\w*): [A-Z]", start=definition.start)]
    declared += [(name.end(), name[1]) for name in find(r"\b([a-z]\w*): [A-Z]")]
    for use in find(r"(?<![\w.])(?<!let )([a-z]\w*)(?:\.([a-z]\w*))?\b(?!:| =[^>]|\()"):
        names = list(dict.fromkeys(name for end, name in sorted(declared) if end <= use.start()))
        if use[1] not in names:
            continue
        for group, choices in [(1, names), (2, members[use[1]])]:
            if use[group] and len(choices) > 1:
                place = choices.index(use[group])
                yield *use.span(group), choices[place - 1 if place else 1], "variable"


def mutants_of(root):
    """The prelude is left out: it is the rules' vocabulary, and has tests of its own."""
    paths = [path for path in sorted(root.glob("*/**/*.pdll")) if path.parent.name != "prelude"]
    everything = [definition for path in paths for definition in definitions(path)]
    callers = collections.defaultdict(list)
    for definition in everything:
        for name in set(re.findall(r"\w+(?=\()", definition.code[definition.start:definition.end])):
            callers[name, definition.path.relative_to(root).parts[0]].append(definition)

    def rules_using(definition):
        if definition.is_rule:
            return [definition.name]
        family = definition.path.relative_to(root).parts[0]
        return [rule for caller in callers[definition.name, family] if caller != definition
                for rule in rules_using(caller)]

    for definition in everything:
        text, members = definition.path.read_text(), collections.defaultdict(list)
        for owner, member in sorted(set(re.findall(r"(\w+)\.([a-z]\w*)", definition.code))):
            members[owner].append(member)
        rules = list(dict.fromkeys(rules_using(definition)))
        for start, end, new, kind in edits(definition, text, members) if rules else ():
            yield Mutant(definition.path.relative_to(root), start, end, new, kind,
                         text.count("\n", 0, start) + 1, rules)
