import re
from pathlib import Path

import pytest

from phylonet_py.commands.registry import SUPPORTED, UNSUPPORTED, find_command

PAGE = (Path(__file__).parents[1] / "docs/compatibility.md").read_text(encoding="utf-8")
ROWS = [line.split("|")[1:-1] for line in PAGE.split("\n## ")[1].splitlines() if line[:1] == "|"]


@pytest.mark.parametrize("name", SUPPORTED)
def test_the_page_lists_the_switches_of_each_command(name):
    (row,) = (row for row in ROWS if f"`{name}`" in row[0])
    taken, refused = (set(re.findall(r"[` ]-(\w+)", cell)) for cell in row[1:])
    switches = find_command(name).switches
    assert refused == {key for key, switch in switches.items() if switch.unsupported}
    assert taken == set(switches) - refused


def test_the_page_lists_the_commands_that_are_not_supported():
    listed = [name for row in ROWS if len(row) == 2 for name in re.findall(r"`([A-Z]\w+)`", row[1])]
    assert sorted(listed) == sorted(UNSUPPORTED)
