"""PhyloNet 3.8.5's slowest searches, as once measured on an AMD EPYC, scaled to this machine."""

import hashlib
from statistics import geometric_mean

from benchmarks.bench import Bench
from benchmarks.process import Measurement

# By the file's SHA-256: the CPU seconds of ten runs, the score, and how the time was found.
_SEARCHES = {
    "054958a8d492aa03": (4150, -299129.506, "ten runs"),  # n15h3
    "9b4765c2201a0e76": (10 * 920, None, "one run scaled to ten"),  # n20h2
    # Yeast with K = 2: 4,060 s, of which the run took 57 minutes.
    "b56307fe206914b7": (4060 + 9 * 57 * 60, -353933.758, "one run scaled to ten"),
}
_EVALUATION_SECONDS = {"n10h2": 0.0015, "n20h2": 0.012, "n30h3": 0.061, "n50h3": 0.5}


def recorded_search(bench: Bench, script: str) -> Measurement | None:
    search = _SEARCHES.get(hashlib.sha256(script.encode()).hexdigest()[:16])
    if search is None:
        return None
    ratios = [
        now / then
        for name, then in _EVALUATION_SECONDS.items()
        if (now := bench.phylonet.evaluation_seconds(bench.inputs.standard(name)))
    ]
    if not ratios:
        return None
    (cpu, score, how), speed = search, geometric_mean(ratios)
    output = "" if score is None else f"Total log probability: {score}"
    return Measurement(cpu * speed, None, None, output, f"recorded, {how}, times {speed:.2f}")
