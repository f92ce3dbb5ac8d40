"""Puts generated cases (standard input) and learned regexes to the real engines."""
import json
import os
import re
import subprocess
import sys
import warnings

warnings.simplefilter("error")  # Python warns of classes whose meaning is due to change.

NODE = """
const cases = JSON.parse(require("fs").readFileSync(0, "utf8"));
const test = ([pattern, strings]) => strings.map(text => eval(`/${pattern}/u`).test(text));
console.log(JSON.stringify(cases.map(test)));
"""
TASKS = [
    (["12345", "90210", "60614"], ["1234"]),
    (["1", "9", "10", "25", "31", "19", "30", "7"], ["32", "0", "40", "39"]),
    (["a.b*c", "a.b*d", "x.y*z"], ["abc"]),
    (["[1]", "[22]", "[^-]"], ["[", "1]"]),
    (["C:\\tmp\\a", "D:\\x\\(b)"], []),
    (["$1.50/kg", "$22.05/lb"], ["1.50"]),
    (["café", "naïve", "Ünder"], ["caf3"]),
    (["Москва", "Киев", "中文"], ["abc"]),
    (["٣٤٥", "١٢"], ["345"]),
    (["😀 ok", "🎉 no"], ["ok"]),
    (["a\tb", "cc\tdd", ""], ["a b"]),
]


def python(cases):
    return [[bool(re.search(pattern, text)) for text in strings] for pattern, strings in cases]


def shared(cases):
    return [[bool(re.fullmatch(pattern, text)) for text in strings] for pattern, strings in cases]


def node(cases):
    run = subprocess.run(["node", "-e", NODE], input=json.dumps(cases).encode(), capture_output=True, check=True)
    return json.loads(run.stdout)


def grep(syntax, locale, end="\n"):
    """With NUL as the end of a record, a string may hold a line feed. Otherwise it gets no verdict."""
    def verdicts(pattern, strings):
        records = [text for text in strings if end not in text]
        command = ["grep", syntax, "-an" if end == "\n" else "-anz", "-e", pattern]
        run = subprocess.run(command, input="".join(text + end for text in records).encode(),
                             capture_output=True, timeout=60, env={**os.environ, "LC_ALL": locale})
        assert run.returncode < 2 and not run.stderr, (pattern, run.stderr)
        found = {records[int(line.split(":")[0]) - 1] for line in run.stdout.decode().split(end)[:-1]}
        return [None if end in text else text in found for text in strings]
    return lambda cases: [verdicts(*case) for case in cases]


ENGINES = [
    ("Python, bare", "shared", shared),
    ("Python", "python", python),
    ("Node", "js", node),
    ("grep -E, C.UTF-8", "ere", grep("-E", "C.UTF-8")),
    ("grep -E, en_US.UTF-8", "ere", grep("-E", "en_US.UTF-8")),
    ("grep -P", "pcre", grep("-P", "C.UTF-8")),
    ("grep -Pz", "pcre", grep("-P", "C.UTF-8", end="\0")),
]


def identity(candidate):
    """POSIX leaves out what it cannot spell, so places in the lists need not agree."""
    return candidate["probability"], candidate["reading"]


def learned(ppl, *options):
    """The command's own candidates, where Python's reading of the bare regex is the reference."""
    tasks = "".join(json.dumps({"positive": yes, "negative": no}) + "\n" for yes, no in TASKS)

    def candidates(*more):
        run = subprocess.run([ppl, "regex", "batch", "--top", "4", *options, *more],
                             input=tasks.encode(), capture_output=True)
        answers = [json.loads(line) for line in run.stdout.splitlines()]
        assert len(answers) == len(TASKS), run.stderr
        assert all("candidates" in answer or "POSIX" in answer["error"] for answer in answers), answers
        return [answer.get("candidates", []) for answer in answers]

    spelled = {name: candidates("--dialect", name) for name in ("python", "js", "ere", "pcre")}
    for task, ((yes, no), answer) in enumerate(zip(TASKS, candidates())):
        for candidate in answer:
            for text in yes:
                if re.fullmatch(candidate["regex"], text):
                    assert re.search(candidate["regex"], text).group() == text, (candidate["regex"], text)
            strings = yes + no + candidate["accepts"]
            strings += [change for text in strings for change in (
                text + "\n", text.upper(), re.sub("[0-9]", "٣", text), re.sub("[a-z]", "ſ", text), text[1:] + "\r")]
            yield {
                "shared": candidate["regex"],
                "patterns": {name: other["regex"] for name, answers in spelled.items()
                             for other in answers[task] if identity(other) == identity(candidate)},
                "strings": strings,
                "verdicts": shared([(candidate["regex"], strings)])[0],
            }


def main(ppl):
    cases = [json.loads(line) for line in sys.stdin.buffer]
    cases += [*learned(ppl), *learned(ppl, "--ignore-case", "--groups")]
    for case in cases:
        case["patterns"]["shared"] = case["shared"]
    wrong = 0
    for name, dialect, engine in ENGINES:
        spelled = [case for case in cases if dialect in case["patterns"]]
        answers = engine([(case["patterns"][dialect], case["strings"]) for case in spelled])
        checked = 0
        for case, verdicts in zip(spelled, answers, strict=True):
            for text, right, verdict in zip(case["strings"], case["verdicts"], verdicts, strict=True):
                checked += verdict is not None
                if verdict not in (None, right):
                    wrong += 1
                    print(f"{name}: {case['patterns'][dialect][:200]!r} on {text!r} gave {verdict}")
        print(f"{name}: {len(spelled)} regexes, {checked} verdicts")
    sys.exit(wrong > 0)


main(sys.argv[1])
