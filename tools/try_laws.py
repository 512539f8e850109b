"""Try the laws on fresh seeds, and say which pairs of features were reached.

tools/env python tools/try_laws.py --minutes 60 [LAW]...
"""

import argparse
import contextlib
import io
import random
import sys
import time
import traceback
from collections import Counter
from itertools import cycle
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from laws.features import PAIRS, pairs_in
from laws.running import LAWS, try_law

EXAMPLES = 20


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("laws", nargs="*", default=list(LAWS), metavar="LAW", help="1 to 6")
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--seed", type=int, help="repeat one round, and shrink what fails")
    parser.add_argument("--conform", help="another release's program")
    parser.add_argument("--without", action="append", default=[], metavar="FEATURE=VALUE")
    options = parser.parse_args()
    end, corpora, cases, reached = time.monotonic() + 60 * options.minutes, Counter(), 0, set()

    def tried(corpus) -> None:
        nonlocal cases
        corpora[law] += 1
        cases += len(corpus)
        reached.update(*(pairs_in(case.features) for case in corpus))
        output.seek(output.truncate(0))

    failures, output = 0, io.StringIO()
    for law in options.laws if options.seed else cycle(options.laws):
        seed = options.seed or random.randrange(1, 1 << 32)
        keys = {"program": options.conform, "without": options.without, "tried": tried}
        try:
            with contextlib.redirect_stdout(output):
                try_law(law, EXAMPLES, seed, shrinks=bool(options.seed), **keys)
        except Exception:
            failures += 1
            print(output.getvalue(), traceback.format_exc(-1), sep="\n")
            print(f"law {law} fails; repeat it with `{law} --seed {seed}`", flush=True)
        if time.monotonic() > end:
            break
    print(*(f"law {law}: {count} corpora" for law, count in corpora.items()), sep="; ")
    print(f"{cases} cases, {len(reached)} of {len(PAIRS)} pairs of features, {failures} failures")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
