"""The check on the agent's layers passes for the agent, and fails for each kind of breach."""

import pytest

from tools import ROOT
from tools.includes import AGENT, wrong_includes


def test_the_agent_keeps_the_rules():
    files = [str(path.relative_to(ROOT)) for path in (ROOT / AGENT).rglob("*.[ch]")]
    assert len(files) > 100
    assert list(wrong_includes(ROOT, files)) == []


@pytest.mark.parametrize(
    ("includes", "complaint"),
    [
        ({"base/a.c": "stack/b.h"}, "base may not include stack/b.h"),
        ({"mappings/a.c": "trace/b.h"}, "mappings may not include trace/b.h"),
        ({"hotspot/a.c": "schema.h"}, "hotspot may not include schema.h"),
        ({"stack/a.c": "hotspot/structs.h"}, "through hotspot/hotspot.h alone"),
        ({"novel/a.c": "base/b.h"}, "give the folder novel a layer"),
        ({"elf/a.h": "elf/b.h", "elf/b.h": "elf/a.h"}, "headers include each other"),
    ],
)
def test_a_breach_is_named(includes, complaint, tmp_path):
    for name, header in includes.items():
        path = tmp_path / AGENT / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'#include "{header}"\n')
    [found] = wrong_includes(tmp_path, [AGENT + name for name in includes])
    assert complaint in found
