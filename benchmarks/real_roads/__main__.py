"""What a fixed small detector learns from each training set, judged on real roads.

    python benchmarks/real_roads SHARED WORK [ARM...] [--seeds N] [--fine-tune]

SHARED holds `real` and `tools`. Sets and results are kept in WORK as they come, so running the command again
goes on where it stopped. Use a new WORK after changing the renderer. With `--seeds 0` it prints the table.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from statistics import fmean

from arms import ARMS, Bench

from signstage.files import write_atomically

EXAMS = {"de": ("gtsdb/exam", "gtsdb/train"), "us": ("bdd100k/day", "bdd100k/rain", "bdd100k/night")}
FINE_TUNED = "de", "us", "us-day-heavy"


def score(bench, arm, seed, fine_tune):
    path = bench.work / "results" / arm / f"{seed}.json"
    then = fine_tune and arm in FINE_TUNED
    if path.exists() and (not then or "fine_tuned" in json.loads(path.read_text())):
        return
    print(f"{arm}, seed {seed}", flush=True)
    country = arm.partition("-")[0]
    command = [sys.executable, "-B", bench.shared / "tools/yardstick.py", "--seed", str(seed)]
    command += ["--train", ARMS[arm](bench), "--exam", *(bench.real / exam for exam in EXAMS[country])]
    command += ["--then", ARMS[f"{country}-real"](bench)] if then else []
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    write_atomically(path, output.splitlines()[-1])


def report(work):
    for arm in ARMS:
        results = [json.loads(path.read_text()) for path in sorted(work.glob(f"results/{arm}/*.json"))]
        for stage in ("trained", "fine_tuned"):
            seeds = [result[stage] for result in results if stage in result]
            saw_real = stage == "fine_tuned" or arm.endswith("-real")
            for exam in (name for name in (seeds[0] if seeds else ()) if not (saw_real and name == "train")):
                scores = [seed[exam]["map50_judged"] for seed in seeds]
                by_class = {
                    name: fmean(seed[exam]["by_class"][name] for seed in seeds)
                    for name in seeds[0][exam]["by_class"]
                }
                worst = min(by_class, key=by_class.get)
                print(f"{arm:22}{stage:12}{exam:7}{fmean(scores):.3f} of {scores}", end="")
                print(f"; worst class {worst}, {by_class[worst]:.2f}" if len(by_class) > 1 else "")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("arms", nargs="*", metavar="arm", help=f"default: all of {', '.join(ARMS)}")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument(
        "--fine-tune", action="store_true", help=f"also fine-tune {', '.join(FINE_TUNED)} on real frames"
    )
    parser.add_argument("--library", type=Path, help="the shared plates, if they are analysed already")
    options = parser.parse_args()
    if unknown := set(options.arms) - set(ARMS):
        parser.error(f"no arm is named {', '.join(sorted(unknown))}")
    bench = Bench(options.shared.resolve(), options.work.resolve(), options.library)
    for seed in range(options.seeds):  # every arm is screened before any gets a second seed
        for arm in options.arms or ARMS:
            score(bench, arm, seed, options.fine_tune)
    report(bench.work)


if __name__ == "__main__":
    main()
