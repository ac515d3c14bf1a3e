"""PhyloNet 3.8.5's runs of minutes and hours, each measured once on an AMD EPYC."""

import hashlib

from benchmarks.process import Measurement

_SCALED = ", one run scaled to ten"
# By the SHA-256 of the file that was run: CPU seconds, megabytes, the score, and a remark.
_RUNS = {
    "3e1416541a4d042b": (351, 1020, -78953.069, ""),  # InferNetwork_MPL, n10h2
    "054958a8d492aa03": (4710, 1110, -299412.017, _SCALED),  # n15h3
    "9b4765c2201a0e76": (7630, 605, -555700.503, _SCALED),  # n20h2
    # Yeast with K = 2: 4,060 s, of which the run took 57 minutes.
    "b56307fe206914b7": (4060 + 9 * 57 * 60, None, -353933.758, _SCALED),
    "2c4780719cb32400": (37.4, 859, -1331.112, ""),  # set lists, n6h1
    "9c27e210a901c58a": (234, 912, -1860.516, ""),  # n8h2
    "7ee8d10c70c1045d": (180, 1908, -2221.800, ""),  # CalGTProb -o, n8h2
    "c1f8d1e15b2e4c80": (49.9, 822, -10741.696, ""),  # CalGTProb, n12h2
    "64a3432be4e304e1": (136, 721, -1218.431, ""),  # InferNetwork_ML, n6h1
    "4c37ac8a1b8a799a": (462, 708, -1298.419, ""),  # n6h2
    "eb6c1639850e7fd0": (584, 802, -572.404, ""),  # n8h1
    "e43505532de1da93": (41.3, 1029, 937, ""),  # InferNetwork_MP, n10h2
    "42e7eb1a07ec7c79": (69.1, 1239, 39111, ""),  # Infer_ST_MDC, n30h3
    "3a72730ba1c3e27c": (15.6, 1023, 5237, ""),  # Infer_ST_MDC_UR, n30h3
}


def recorded(script: str) -> Measurement | None:
    run = _RUNS.get(hashlib.sha256(script.encode()).hexdigest()[:16])
    if run is None:
        return None
    cpu, megabytes, score, remark = run
    return Measurement(cpu, None, megabytes, f"Total log probability: {score}", f"recorded{remark}")
