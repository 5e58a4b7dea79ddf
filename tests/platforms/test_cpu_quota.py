"""The default number of threads, in a container and out of one."""

import pytest

from tfidf_cy._core.support import cores


def version_1(quota):
    return {"cpu/cpu.cfs_quota_us": f"{quota}\n", "cpu/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, None),
        ({"cpu.max": "max 100000\n"}, None),
        ({"cpu.max": "200000 100000\n"}, 2),
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "10000 100000\n"}, 1),
        (version_1(-1), None),
        (version_1(150_000), 2),
        ({"cpu.max": ""} | version_1(400_000), 4),
    ],
)
def test_the_quota_is_rounded_up_to_whole_cores(files, expected, tmp_path):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="ascii")
    assert cores.cpu_quota(tmp_path) == expected


@pytest.mark.parametrize(
    ("quota", "requested", "expected"),
    [(None, "", 8), (3, "", 3), (64, "", 8), (3, "2", 2), (3, "6,2", 3), (None, "0", 8)],
)
def test_the_tightest_limit_applies(quota, requested, expected, monkeypatch):
    monkeypatch.setattr("os.process_cpu_count", lambda: 8)
    monkeypatch.setattr(cores, "cpu_quota", lambda: quota)
    monkeypatch.setenv("OMP_NUM_THREADS", requested)
    assert cores.default_threads() == expected
