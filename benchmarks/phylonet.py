"""Java PhyloNet, run as a black box. Each file is measured once on a machine, then reused."""

import math
import re
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from benchmarks.dataset import Dataset
from benchmarks.process import INPUT, Measurement, measure
from benchmarks.store import Store

DEFAULT_RUNS = 10
_WARM_UP_SECONDS = 5


@dataclass(frozen=True)
class PhyloNet:
    """Without a jar there are only stored results. `slow` allows runs of minutes or hours."""

    jar: Path | None
    store: Store
    slow: bool = False

    def run(self, script: str, *, slow: bool = False) -> Measurement | None:
        key = f"PhyloNet\n{script}"
        if stored := self.store.get(key):
            return replace(Measurement(**stored), remark="stored")
        if self.jar is None or (slow and not self.slow):
            return None
        measured = measure(["java", "-jar", self.jar, INPUT], script)
        self.store.put(key, asdict(measured))
        return measured

    def scaled_inference(self, data: Dataset, reticulations: int) -> Measurement | None:
        """Ten runs, from one. Start-up, counting and the final fit are counted once."""
        command = f"InferNetwork_MPL (all) {reticulations} -x 1"
        once = self.run(data.script(command), slow=True)
        if once is None or once.wall is None:
            return None
        [minutes] = re.findall(r"Running Time \(min\): (\S+)", once.output)
        factor = 1 + (DEFAULT_RUNS - 1) * 60 * float(minutes) / once.wall
        remark = ", ".join(filter(None, [once.remark, "one run scaled to ten"]))
        return replace(once, cpu=once.cpu * factor, wall=once.wall * factor, remark=remark)

    def evaluation_seconds(self, data: Dataset) -> float | None:
        """CPU time of one pseudo-likelihood evaluation of the true network.

        Two searches propose only new parameters, one of them three times as many. Their
        difference leaves out start-up, reading, counting and the JVM's warming up.
        """
        taxa = len(data.network.taxa)
        rough_seconds = 0.012 * (taxa / 20) ** 4  # only sizes the searches
        wanted = max(2, round(_WARM_UP_SECONDS / rough_seconds))
        # A run may end by itself after 50 proposals a taxon.
        proposals = min(wanted, 16 * taxa)
        runs = math.ceil(wanted / proposals)
        command = (
            f"InferNetwork_MPL (all) {data.network.reticulations} -s net -fs"
            f" -w (0,0,0,0,0,0,1) -n 1 -x {runs} -m "
        )
        short, long = (
            self.run(data.first(5).script(f"{command}{count}", net=data.truth), slow=taxa > 50)
            for count in (proposals, 3 * proposals)
        )
        return (long.cpu - short.cpu) / (2 * proposals * runs) if short and long else None
