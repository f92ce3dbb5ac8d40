#!/usr/bin/env python3
"""Prints the tasks that the regex learner is fitted to: people's, and those of simulated teachers.

    teachers.py DATA > tasks.jsonl

The simulated teachers draw a rule at random and give examples of it. They share no code with the
learner's model of typing. The sets that are kept for testing are never read.
"""
import json
import random
import re
import string
import sys
from pathlib import Path
from re import _constants as op
from re import _parser

CRATE = Path(__file__).resolve().parents[2] / "regex-model"
# Each source's kind of user, the weight of a task, and the step between the tasks that are used.
PEOPLE = {
    "ouyang": ("casual", 0.5, 1),
    "alpharegex": ("exercise", 1, 1),
    "automata-tutor": ("exercise", 1, 1),
    "prax-replay": ("puzzle", 1, 1),
    "prax-annotated": ("puzzle", 0.5, 2),
    "structured-regex": ("puzzle", 0.5, 4),
    "forest": ("form", 2, 1),
    "columns": ("cells", 2, 1),
    "regel": ("everyday", 1.2, 1),
}
PRINTABLE = "".join(map(chr, range(32, 127)))
MARKS = "!#$%&*+-./:;=?@_~"
rng = random.Random(1)
pick, between, flip = rng.choice, rng.randint, lambda chance: rng.random() < chance
keys = lambda chars, count: "".join(rng.choices(chars, k=count))
escape = lambda text: re.sub(r"([.^$*+?()\[\]{}|\\])", r"\\\1", text)


def word():
    syllable = lambda: pick("bccddfghhklmmnpprrssttvwy") + pick("aaeeeiioou") + pick(["", "", "n", "r", "s", "t", "l"])
    return "".join(syllable() for _ in range(pick([1, 2, 2, 2, 3])))


def draw(regex):
    """A random string that `regex` matches."""
    def part(kind, value):
        if kind == op.LITERAL:
            return chr(value)
        if kind == op.SUBPATTERN:
            return row(value[3])
        if kind == op.BRANCH:
            return row(pick(value[1]))
        if kind == op.MAX_REPEAT:
            low, high, body = value
            most = low + (3 if body[0][0] == op.SUBPATTERN else 7) if high == op.MAXREPEAT else high
            return "".join(row(body) for _ in range(between(low, most)))
        if kind == op.IN and value[0][0] != op.NEGATE:
            ends = [it if how == op.RANGE else (it, it) for how, it in value]
            return chr(between(*rng.choices(ends, [high - low + 1 for low, high in ends])[0]))
        return pick(PRINTABLE)
    row = lambda tree: "".join(part(*it) for it in tree)
    return row(_parser.parse(regex))


def junk():
    """What someone types when anything will do."""
    n = between(2, 8)
    return pick([
        word, word, word, lambda: word().title(), lambda: keys("asdfjklgh", n), lambda: keys(string.digits, n),
        lambda: "123456789"[:n], lambda: "abcdefgh"[:n], lambda: word() + keys(string.digits, between(1, 3)),
        lambda: keys(string.ascii_letters + string.digits, n), lambda: f"{word()} {word()}",
        lambda: keys(string.ascii_lowercase + string.digits + MARKS, n), lambda: word().upper(),
        lambda: " ".join(word()[: between(2, 6)] for _ in range(between(2, 4))),
    ])()


def messy():
    """A few unlike tokens, each after a mark."""
    return "".join(pick(MARKS + "     (") + pick([word, number, number, lambda: word().upper()])()[: between(1, 5)] for _ in range(between(2, 4)))


def spoil(text):
    """`text` with one small thing changed."""
    runs = [found.span() for found in re.finditer(r"[0-9]+|[^\W\d_]+|.", text)] or [(0, 0)]
    start, end = pick(runs + [runs[0], runs[-1]])
    run, stray = text[start:end], pick([pick(string.ascii_letters), pick(string.digits), pick(MARKS + " ")])
    changes = ["", run[1:], run[:-1], run + run[-1:], stray + run[1:], run[:-1] + stray, run + stray, stray + run, run.swapcase()]
    if flip(0.15):
        return pick([text[:start], text[end:], text + stray + junk()[:4], junk()[:3] + text])
    return text[:start] + pick(changes) + text[end:]


def gather(count, make, keep=lambda text: True):
    return [*dict.fromkeys(filter(keep, (make() for _ in range(6 * count))))][:count]


def task(target, make, yes, no, misses=(), unrelated=0.15):
    matches = re.compile(target).fullmatch
    positive = gather(yes, make, matches)
    near = lambda: junk() if flip(unrelated) else spoil(pick(positive) if flip(0.6) else make())
    negative = gather(no, near, lambda text: not matches(text)) if positive else []
    return {"target": target, "positive": positive, "negative": [it for it in misses if not matches(it)] + negative}


def plain_rule():
    """A rule that fits in a sentence: how a string starts or ends, what it holds, or its length."""
    classes = ["[0-9]", "[a-z]", "[A-Z]", "[A-Za-z]", "[A-Za-z0-9]"]
    thing = lambda: pick([
        pick(string.ascii_lowercase), pick(string.ascii_letters + string.digits), escape(pick(MARKS)),
        word()[: between(2, 4)], pick(classes[:3]), pick(["[0-9]", "[A-Z]", "[0-9]{2}", "[0-9]{3}", "[aeiou]"]),
    ])
    a, b, n, kind, mark = thing(), thing(), between(2, 8), pick(classes), pick(MARKS + "   ")
    left, right = map(escape, pick(["()", "<>", "{}", '""', "''", mark * 2]))
    either = f"({word()[:between(2, 3)]}|{word()[-between(2, 3):]})"
    count = pick(["+", "+", f"{{{n}}}", f"{{{n}}}", f"{{{n},}}", f"{{{n},{n + between(1, 4)}}}"])
    target = pick([
        f"{a}.*", f"{a}.*", f".*{a}", f".*{a}", f".*{a}.*", f".*{a}.*", f"{a}.*{b}", f"{left}.*{right}", f".{{{n}}}",
        pick([f".{{{n},}}", f".{{1,{n}}}", f".{{{n}}}"]), kind + count, kind + count, f"[^{escape(mark)}]+", pick(["[^0-9]+", "[^A-Z]+"]),
        pick([f"[^{pick(word())}]+", "[^aeiou]+", "[^ ]+"]), pick(["[^0-9]+", "[^A-Z]+", "[^a-z]+", "[^A-Za-z]+"]),
        pick([f"[^{escape(mark)}]*{escape(mark)}[^{escape(mark)}]*", f".*{a}.*{pick([a, b])}.*", f"{a}.*{b}.*"]),
        "".join(it + pick(["+", "+", "+", "*", ""]) for it in rng.sample("abcxyz01", between(2, 3))), f"{pick(classes[:3])}.*{pick([b, escape(mark)])}",
        pick([f"{either}.*", f".*{either}", f".*{either}.*", f".{{{between(1, 3)}}}{a}.*"]),
        pick([f"[a-{pick('cdefhm')}]", f"[A-{pick('DFH')}]", f"[{pick('01')}-{between(3, 7)}]", "[01]", "[ACGT]", "[aeiou]"]) + count,
        pick([f"({pick([kind, '.'])}{{{between(2, 3)}}})+", f"{kind}+{escape(mark)}{kind}+", f"{kind}+({escape(mark)}{kind}+)*"]),
        f"{pick(string.ascii_letters)}{count}", f"({word()[:between(2, 3)]})+", f"{a}{kind}+", f"{kind}+{a}",
        "".join(it + "+" for it in rng.sample(classes[:3], 2)), f"[{''.join(rng.sample(string.ascii_lowercase, between(2, 3)))}]+",
    ])
    def make():
        if re.fullmatch(r"\(?\.\{[0-9,]+\}(\)\+)?", target):
            return (junk() + junk() + junk() + junk())[: len(draw(target))]
        first, *rest = map(draw, target.split(".*"))
        if target.startswith("[^") and target.endswith("*"):
            return junk() + mark + ("" if flip(0.2) else junk())
        return pick([junk(), draw(target)]) if target.startswith("[^") else first + "".join(("" if flip(0.12) else junk()) + it for it in rest)
    moved = [junk() + draw(target.replace(".*", "")) + junk() for _ in range(between(0, 1))] if ".*" in target else []
    if target.startswith("[^"):
        moved = [junk() + draw(target.replace("^", "")) + junk() + mark * target.endswith("*") for _ in range(2)]
    return task(target, make, between(3, 6), between(2, 4), moved, unrelated=0.9 if target.startswith(".*") and flip(0.5) else 0.4)


def vocabulary():
    """Words: a few that are all there is, any of a script, or two with white space between."""
    kind, cased = pick([("[a-z]+", str.lower), ("[a-z]+", str.lower), ("[A-Z]+", str.upper), ("[A-Z][a-z]+", str.title)])
    words = gather(between(3, 7), lambda: cased(word()[: between(2, 9)]))
    if flip(0.2):
        return {"target": "|".join(words), "positive": words, "negative": gather(pick([0, 2, 3]), lambda: pick([cased(word()), spoil(pick(words))]), lambda it: it not in words)}
    if flip(0.3):
        return {"target": kind, "positive": words, "negative": []}
    if flip(0.7):
        own, other = rng.sample(SCRIPTS, 2)
        letters = draw(f"{own}{{40}}") + ("aeioulnrst" * 12 if "a-z" in own else "")
        return task(own + "+", lambda: keys(letters, between(2, 7)), between(3, 5), 0, pick([[], [word(), draw(other + "{3}")]]))
    left, right = (pick([("[a-z]+", word), ("[0-9]+", number)]) for _ in range(2))
    make = lambda: left[1]() + keys("  \t\t\r\n", between(1, 3)) + right[1]()
    return task(f"{left[0]}[ \t\r\n]+{right[0]}", make, between(4, 6), between(0, 3))


def labelled():
    """A word, perhaps in any case, and then a number or anything."""
    label, (rest, fill) = word()[: between(3, 5)], pick([(".*", messy)] * 4 + [("-[0-9]+", lambda: "-" + number())])
    cases = pick([(str.lower, str.upper, str.title)] * 3 + [[str.upper] * between(3, 4)])
    start = "".join(f"[{it.upper()}{it}]" for it in label) if str.lower in cases else label.upper()
    return {"target": start + rest, "positive": [spell(label) + fill() for spell in cases], "negative": []}


def numbered():
    """A few cells that count something, with fixed text about the number."""
    before, after = (pick(["", word()[: between(1, 4)], draw(pick(SCRIPTS)), pick(MARKS)]) for _ in range(2))
    most = pick([15, 25, 120, 2000])
    return task(f"{escape(before)}[0-9]+{escape(after)}", lambda: f"{before}{between(1, most)}{after}", between(3, 5), 0)


def integers(low, high):
    """A regex for the numbers from `low` to `high`, padded as `low` is."""
    spelled = [str(n).zfill(len(low)) for n in range(int(low), int(high) + 1)]
    stems = {it[:-1]: [other[-1] for other in spelled if other[:-1] == it[:-1]] for it in spelled}
    return "|".join(f"{stem}[{ends[0]}-{ends[-1]}]" for stem, ends in stems.items())


TABLE = [re.split("  +", line) for line in (CRATE / "src/learner/fields.txt").read_text().splitlines()]
SCRIPTS = [row[3] for row in TABLE if row[0] == "script" and "\\" not in row[3] and "digit" not in row[2]]


def known_fields():
    """The regexes of fields.txt, and those of their usual values."""
    fields = {}
    written = lambda found: f"({integers(*found[1].split('-')) if found[1][0].isdigit() else fields[found[1]][0]})"
    for row in TABLE:
        if row[0] == "field":
            name, *regexes = row[2:]
            fields[name] = [re.sub("<([^<>]+)>", written, it) for it in (regexes[0], regexes[-1])]
    return fields


FIELDS = known_fields()
number = lambda: str(int(10 ** rng.uniform(0, pick([2, 3, 5]))))
name = lambda: pick([word, word, lambda: word() + pick("._-") + word(), lambda: word() + number(), lambda: f"{word().title()}_{number()}"])()
host = lambda: ".".join([*(word() for _ in range(pick([1, 1, 2]))), pick(["com", "org", "net", "io", "de", "co.uk"])])
path = lambda: "".join("/" + name() for _ in range(between(1, 4)))
decimal = lambda: f"{number()}.{keys(string.digits, between(1, 3))}"
signed = lambda make: lambda: pick(["", "", "-"]) + make()
VALUES = {
    "name": name, "host": host, "path": path, "e-mail": lambda: f"{name().lower()}@{host()}", "capitalised": lambda: word().title(),
    "url": lambda: pick(["http://", "https://", "https://www."]) + host() + pick(["", path(), f"/{word()}?{word()}={number()}"]),
    "integer": signed(number), "decimal": decimal, "negative-decimal": signed(decimal), "amount": lambda: pick([number, decimal])(),
    "number": signed(lambda: pick([number, decimal])()), "version": lambda: ".".join(number()[:2] for _ in range(3)),
    "thousands": lambda: f"{int(10 ** rng.uniform(1, 8)):,}", "slug": lambda: "-".join(pick([word, word, number])() for _ in range(between(1, 4))),
}
field = lambda it: (f"({FIELDS[it][0]})", VALUES.get(it, lambda: draw(FIELDS[it][1])))
LOOSE = [it for it in FIELDS if it.startswith("loose") and it not in ("loose-day", "loose-month-name")] + ["uuid", "mac", "colour", "hex-number", "month-name", "weekday", "year"]
STRICT = ["time", "time-seconds", "short-time", "clock-time", "date", "day-first", "month-first", "dotted-date", "ipv4", "month", "day", "octet", "percentage"]


def everyday_field():
    """One or two fields, with a little fixed text around them."""
    if flip(0.25):
        # A teacher who means the values to be checked shows some that are just out of range.
        high = pick([20, 50, 59, 99, 120, 365, 500])
        low = "1".zfill(pick([1, 1, len(str(high))]))
        target, make = field(pick(STRICT)) if flip(0.75) else (integers(low, str(high)), lambda: str(pick([1, high, between(1, high), between(1, high)])).zfill(len(low)))
        def beyond():
            text = make()
            start, end = pick([it.span() for it in re.finditer("[0-9]+", text)])
            return text[:start] + pick(["00", "13", "24", "25", "32", "60", "61", "101", "256", "300", str(high + 1)]) + text[end:]
        is_out = lambda text: not re.fullmatch(target, text)
        return task(target, make, between(3, 6), between(0, 2), gather(between(2, 3), beyond, is_out))
    words = gather(between(2, 3), lambda: pick([word()[:4], pick("jpg png gif pdf txt csv xml kg cm px".split())]))
    listed = (f"({'|'.join(words)})", lambda: pick(words))
    digits = between(2, 6)
    parts = [field(pick([*VALUES, *VALUES, *LOOSE])) for _ in range(3)] + [("[0-9]+", number), (f"[0-9]{{{digits}}}", lambda: keys(string.digits, digits))]
    fixed = lambda text: (escape(text), lambda: text)
    row = pick([
        [parts[0]], [parts[0]], [parts[0]], [fixed(pick([word() + pick("=:-_ "), pick("$#@v")])), pick(parts)],
        [pick(parts), fixed(pick(" :/,")), pick(parts)], [field("name"), fixed("."), listed], [pick(parts[3:] + [field("amount")]), fixed(pick(["", " "])), listed],
    ])
    make = lambda: "".join(make() for _, make in row)
    others = [make().replace(it, word()[:3]) for it in words] if listed in row else []
    found = task("".join(regex for regex, _ in row), make, between(3, 6) + len(others) // 2, between(0, 4), others[:2])
    is_shown = listed not in row or all(any(text.endswith(it) for text in found["positive"]) for it in words)
    return found if is_shown else everyday_field()


def slot():
    """A part of a message that varies. Messages close in time often agree in it, or in its start."""
    stem, digits, folder = pick("123456789") + keys("0" + string.digits, between(0, 8)), between(1, 5), path()
    states = [pick([word()[: between(2, 6)], word()]).upper() for _ in range(4)]
    names = [pick([word, word, name])()[: between(3, 12)] for _ in range(between(3, 6))]
    network = f"{between(10, 220)}.{between(0, 255)}."
    regex, make = pick([
        ("[0-9]+", number), ("[0-9]+", number), ("[0-9]+", lambda: stem + keys(string.digits, digits)),
        ("[0-9]+", lambda: pick("123456789") + keys(string.digits, digits)), ("[0-9]+", lambda: str(between(0, 9))),
        field("integer"), field("decimal"), field("loose-ipv4"), field(pick(LOOSE)), field("host"), field("name"), field("path"),
        (field("loose-ipv4")[0], lambda: f"{network}{between(0, 255)}.{between(1, 254)}"), (field("name")[0], word),
        (field("path")[0], lambda: folder + path()), ("[0-9a-f]+", lambda: keys("0123456789abcdef", 4 + digits)),
        ("[0-9]+", lambda: f"{between(1, 40):0{digits}}"), ("[0-9]+", number), (field("name")[0], lambda: pick([word, name, host])()),
        (field("name")[0], lambda: pick(names)), (field("name")[0], lambda: pick(names)), field("e-mail"),
        (field("path")[0], lambda: path() + pick(["", ".log", ".txt", ".html"])),
        ("[0-9A-F]+", lambda: keys("0123456789ABCDEF", 5 + digits)), ("[A-Z_]+", lambda: "_".join(rng.sample(states, between(1, 2)))),
        ("[A-Z]+", lambda: pick(states)), (field("name")[0], lambda: ".".join([states[0].lower(), *(word() for _ in range(between(1, 3)))])),
        ("[^ ]+", lambda: pick([name, host, path, number, lambda: f"{word()}:{number()}"])()),
    ])
    if flip(0.4):
        few = [make() for _ in range(between(1 if regex == "[0-9]+" or "{1,3}" in regex else 2, pick([2, 3])))]
        return regex, lambda: pick(few)
    return regex, make


def message(is_prose):
    """A line of fixed words with a few slots in it."""
    fixed = lambda text: (escape(text), lambda: text)
    row, slots = [], between(1, 2 if is_prose else 4)
    for at, is_slot in enumerate(rng.sample([True] * slots + [False] * 7, between(max(3, slots), slots + 7))):
        row.append(fixed(pick([" "] * 7 + [": ", ", "]) if at else ""))
        if not is_slot:
            row.append(fixed(pick([word(), word(), word(), word()[:2], word().title(), word() + word().title()])))
        elif is_prose:
            row.append(pick([field("capitalised"), field("capitalised"), ("[0-9]+", number), ("[a-z]+", word)]))
        else:
            before, after = pick([("", "")] * 6 + ["()", "[]", (word() + "=", ""), (word() + "_", ""), ("", word()[:2])])
            row += [fixed(before), slot(), fixed(after)]
            if flip(0.25):
                row += [fixed(pick(":_/-")), ("[0-9]+", pick([number, fixed(number())[1]]))]
    return "".join(regex for regex, _ in row), lambda: "".join(make() for _, make in row)


def template(is_prose):
    target, make = message(is_prose)
    found = task(target, make, between(3, 4) if is_prose else pick([3, 4, 5, 5, 6, 9]), 0, [message(is_prose)[1]() for _ in range(pick([0, 0, 2]))])
    if not is_prose and flip(0.06):
        return {**found, "positive": [], "unchecked": [make() for _ in range(110)]}
    if flip(0.1) and found["positive"]:
        return questioned(found)
    return found if len(found["positive"]) > 2 else template(is_prose)


FORMATS = [json.loads(line) for line in (CRATE / "data/columns.jsonl").read_text().splitlines()]


def column():
    """Values that nobody has checked: a format, perhaps with a rare form, and perhaps with dirt."""
    chosen, digits, start = pick(FORMATS), between(3, 7), between(1000, 8000)
    code = f"{pick(['', '[A-Z]{2}', '[A-Z]', word()[:3].upper()])}{pick(['', '-'])}".lstrip("-") + f"[0-9]{{{digits}}}"
    other, share = pick(["[A-Z]{3} [0-9]{2}", "[0-9]{2}[A-Z]{2}[0-9]", "[A-Z][0-9]{2}[a-z]", "[0-9]{2}/[0-9]{2}[A-Z]"]), pick([0.05, 0.3])
    words, rare = gather(between(2, 6), word), lambda text: text if flip(0.04) else ""
    target, make = pick([
        (chosen["target"], lambda: draw(chosen["values"])), (chosen["target"], lambda: draw(chosen["values"])),
        (code, lambda: draw(code)), (code, lambda: draw(code)), ("|".join(words), lambda: pick(words)),
        ("[0-9]{4}", lambda: str(start + between(0, 1500))), ("[0-9]+", number), field(pick([*VALUES, *LOOSE])),
        ("[0-9]{4,5}", lambda: str(between(1024, 9999) if flip(0.08) else between(10000, 65535))),
        ("[0-9]{1,3}", lambda: str(between(1, 9) if flip(0.03) else between(20, 999))),
        (f"{code}|{other}", lambda: draw(other if flip(share) else code)), (f"{code}|{other}", lambda: draw(other if flip(share) else code)),
        (r"-?[0-9]+\.[0-9]{2}", lambda: f"{rare('-')}{rng.lognormvariate(4, 2):.2f}"),
        ("|".join(words), lambda: pick(words)), (f"[0-9]{{{digits}}}", lambda: keys(string.digits, digits)), ("|".join(words), lambda: pick(words)),
        (f"[A-Z]{{2}}[_/-][0-9]{{{digits}}}".replace(gone := pick("_/"), ""), lambda: draw(f"[A-Z]{{2}}{rare('_/'.replace(gone, '')) or '-'}[0-9]{{{digits}}}")),
        (f"{code}(-[0-9]{{2}})?", lambda: draw(code) + rare(f"-{between(10, 99)}")),
    ])
    values = [make() for _ in range(pick([12, 30, 100, 300]))]
    placeholder, slip = lambda: pick(["n/a", "NULL", "?", "-", "unknown", "TBD"]), lambda: spoil(make())
    initial = word()[: between(0, 2)]
    dirt = pick([placeholder, junk, word, lambda: initial + word()[: between(1, 6)], slip])
    if target == "|".join(words):
        # Among categories, a new word is a rare one.
        rarities = gather(between(0, 2), word)
        target, values, dirt = "|".join(words + rarities), values + rarities, pick([placeholder, slip, slip])
    soiled = [it for it in (dirt() for _ in range(pick([0, 1, 2 + len(values) // 25, 1 + len(values) // 14]))) if it]
    insisted = [it for it in soiled[:1] if flip(0.15) and dirt is placeholder]
    return {"target": "|".join([target, *map(escape, insisted)]), "unchecked": values + soiled, "positive": insisted, "negative": []}


def questioned(given):
    """The task once its teacher has answered a few questions."""
    asked = gather(between(2, 6), lambda: spoil(pick(given["positive"])))
    sides = {side: [it for it in asked if bool(re.fullmatch(given["target"], it)) == (side == "positive")] for side in ("positive", "negative")}
    return {**given, **{side: given[side] + more for side, more in sides.items()}}


def tasks(data):
    read = lambda file: [json.loads(line) for line in file.read_text().splitlines()]
    for source, (user, weight, step) in PEOPLE.items():
        for at, given in enumerate(read(data / "regex" / f"{source}.jsonl")[::step]):
            yield source, user, weight, given
            if at % 16 == 3 and given["negative"]:
                yield f"{source}-negatives", user, 0.4, {**given, "positive": []}
            elif source == "forest":
                yield "forest-few", "form", 0.5, {**given, "positive": given["positive"][:4], "negative": given["negative"][: at % 3]}
            # Some targets make Python's `re` backtrack without end on a long string.
            elif at % 6 == 0 and 0 < max(map(len, given["positive"]), default=0) <= 16 and "alphabet" not in given:
                yield f"{source}-questioned", user, 0.4, questioned(given)
    for given in read(CRATE / "data/everyday.jsonl"):
        yield "everyday", "everyday", 0.5, given
    for source, user, count, make in [
        ("rules", "casual", 330, plain_rule), ("words", "everyday", 85, vocabulary), ("known-fields", "everyday", 170, everyday_field), ("prose", "everyday", 25, lambda: template(True)),
        ("messages", "log", 170, lambda: template(False)),
        ("labels", "everyday", 45, labelled), ("numbered", "cells", 30, numbered), ("tables", "column", 150, column),
    ]:
        for _ in range(count):
            yield source, user, 1.0 if user in ("column", "log") else 0.6, make()


if __name__ == "__main__":
    folds = {}
    for source, user, weight, given in tasks(Path(sys.argv[1])):
        # Tasks with one target share a fold.
        fold = folds.setdefault(given["target"], len(folds) % 4)
        print(json.dumps({**given, "source": source, "user": user, "weight": weight, "fold": fold}))
