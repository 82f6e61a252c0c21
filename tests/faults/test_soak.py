import json
import subprocess
from statistics import mean

from tests.harness import BIN

TABLES = ["item_rows", "item_tombstones", "user_rows", "joined_sessions", "user_tombstones"]


def test_three_years_of_churn_level_off_and_cost_no_quality(tmp_path, long):
    command = [BIN / "soak", tmp_path, "50e6" if long else "500e3"]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    print(lines)
    quarters = [json.loads(line) for line in lines.splitlines()]
    assert len(quarters) == 12
    assert not any(quarter["non_finite"] or quarter["lost"] for quarter in quarters)

    def change(figure):
        """From the half year around the second birthday to the last. Steady growth gives 1.35."""
        return mean(q[figure] for q in quarters[-2:]) / mean(q[figure] for q in quarters[7:9])

    # A short run ends before RocksDB's buffers and files have filled.
    for figure in [*TABLES, "actions", *(["resident_bytes", "disk_bytes"] if long else [])]:
        assert change(figure) < 1.1, figure
    appeals = [quarter["appeal"] for quarter in quarters]
    assert min(appeals) > 2
    # The short run's small catalogue makes this ratio vary by about 5%.
    assert mean(appeals[6:]) / mean(appeals[:6]) > (0.95 if long else 0.8)
