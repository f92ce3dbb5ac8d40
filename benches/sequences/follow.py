"""Times `predict --follow` through a pipe, a token at a time, after ever longer histories.

Usage: python3 benches/sequences/follow.py PPL FOLDER
The tokens are the command histories in FOLDER, end to end and repeated as needed.
"""
import itertools
import pathlib
import subprocess
import sys
import tempfile
import time

# Long enough to take in a relearning of the structure, at every length of history.
TIMED = 40_000
ppl, folder = sys.argv[1:]
files = sorted(pathlib.Path(folder).glob("*.txt"))
commands = [line for file in files for line in file.read_bytes().splitlines(keepends=True)]

for length in (0, 10_000, 1_030_000):
    stream = itertools.cycle(commands)
    with tempfile.NamedTemporaryFile() as history:
        history.writelines(itertools.islice(stream, length))
        history.flush()
        command = [ppl, "sequitur", "predict", history.name, "--tokens", "lines", "--follow"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
            times = []
            for token in itertools.islice(stream, TIMED + 1):
                start = time.perf_counter()
                child.stdin.write(token)
                child.stdin.flush()
                child.stdout.readline()
                times.append(1000 * (time.perf_counter() - start))
    loading, *answers = times
    answers.sort()
    print(
        f"history {length:9,}: first answer {loading:6.0f} ms; then mean {sum(answers) / TIMED:.3f},"
        f" median {answers[TIMED // 2]:.3f}, 99th percentile {answers[TIMED * 99 // 100]:.3f},"
        f" worst {answers[-1]:.1f} ms; {sum(it > 1 for it in answers)} of {TIMED:,} over 1 ms"
    )
