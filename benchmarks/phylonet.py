"""Java PhyloNet, run as a black box. Each file is measured once on a machine, then reused."""

import re
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from benchmarks.dataset import Dataset
from benchmarks.process import INPUT, Measurement, measure
from benchmarks.recorded import recorded
from benchmarks.store import Store

DEFAULT_RUNS = 10


@dataclass(frozen=True)
class PhyloNet:
    """Without a jar there are only stored and recorded results. `slow` allows long runs."""

    jar: Path | None
    store: Store
    slow: bool = False

    def run(self, script: str, *, slow: bool = False) -> Measurement | None:
        key = f"PhyloNet\n{script}"
        if stored := self.store.get(key):
            return replace(Measurement(**stored), remark="stored")
        if self.jar is None or (slow and not self.slow):
            return recorded(script)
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
