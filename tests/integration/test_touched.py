"""How much of each site's blocks is resident, as the agent measures it."""

import pytest

import jfr
from tests.support import c_program, recorder


def test_each_site_has_its_own_resident_share(tmp_path):
    recorder(
        "run", "-q", "nativemem=0", "-o", tmp_path / "out.jfr", "--", c_program("half_touched")
    )
    shares = {
        site.place.name: site.resident_share for site in jfr.leaks(tmp_path / "out.jfr").sites
    }
    assert shares["fill"] == pytest.approx(1, abs=0.01)
    assert shares["begin"] == pytest.approx(0.25, abs=0.04)
