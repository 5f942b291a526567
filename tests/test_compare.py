"""`sortlab compare`, on made-up times whose truth is known, and on the emulator's counts."""

import json
import re
import shutil

import numpy as np
import pytest

from conftest import ROOT

RANDOM = np.random.default_rng(2)


def make_run(sortlab, name, times, noise=0.003, gpu="A GPU", statuses=None, variant="x", **more):
    folder = sortlab.folder / name
    folder.mkdir()
    (folder / "run.json").write_text(json.dumps({"format_version": 1, "gpu": gpu, "complete": True, **more}))
    results, samples = ["op,variant,key,n,status,time_us"], ["row,variant,gpu_us,wall_us"]
    for row, (n, time) in enumerate(times.items(), start=1):
        drawn = time * (1 + noise * RANDOM.standard_normal(15))
        results.append(f"sort,{variant},u32,{n},{(statuses or {}).get(n, 'ok')},{np.median(drawn)}")
        samples.append(f"{row},{variant},{' '.join(map(str, drawn))},")
    (folder / "results.csv").write_text("\n".join(results) + "\n")
    (folder / "samples.csv").write_text("\n".join(samples) + "\n")


def verdicts(done):
    lines = [line.strip("| ").split(" | ") for line in done.stdout.splitlines() if line.startswith("| u32")]
    return {int(cells[1]): cells[-1] for cells in lines}


def test_each_verdict_and_the_exit_status(sortlab):
    make_run(sortlab, "a", {1: 200, 2: 200, 3: 200, 4: 80, 5: 4, 6: 9, 7: 9, 8: 9}, statuses={8: "wrong"})
    make_run(sortlab, "b", {1: 200, 2: 100, 3: 220, 4: 81, 5: 4.1, 7: 9, 8: 9, 9: 9}, statuses={7: "crashed"})
    done = sortlab("compare a b --markdown --all", status=1)
    expected = ["same", "faster", "slower", "unclear", "same", "only in ref", "fails", "fixed", "only in new"]
    assert verdicts(done) == dict(enumerate(expected, start=1))
    mean = float(re.search(r"ref time: ([\d.]+) over 5 cases", done.stdout)[1])
    assert mean == pytest.approx((0.5 * 1.1 * 1.0125 * 1.025) ** 0.2, rel=0.003)
    assert verdicts(sortlab("compare a b --markdown --all --margin 15", status=1))[3] == "same"
    assert all(
        name in sortlab("compare a a").stdout
        for name in ["ref time", "ref noise", "new noise", "%diff", "95% interval"]
    )


def test_markdown_has_the_differences_then_the_means_then_only_the_changed_rows(sortlab):
    make_run(sortlab, "a", {1: 200, 2: 200}, commit="1" * 40, cub="3.0.1", cub_digest="stock", flags="-O3")
    make_run(sortlab, "b", {1: 200, 2: 50}, commit="2" * 40, cub="3.0.1", cub_digest="patched", flags="-O3")
    done = sortlab("compare a b --markdown")
    parts = [
        "| commit | 1111111111 | 2222222222 |",
        "| CUB's headers | stock | patched |",
        "In both: CUB 3.0.1",
    ]
    parts += ["| sort | x | 2 | 0.", "| 1 same, 1 faster | not recorded |", "| u32 | 2 | x |"]
    places = [done.stdout.index(part) for part in parts]
    assert places == sorted(places) and verdicts(done) == {2: "faster"}
    assert "No row changed." in sortlab("compare a a --markdown").stdout


def test_markdown_fits_a_comment_and_keeps_the_regressions(sortlab):
    make_run(sortlab, "a", dict.fromkeys(range(1, 2001), 500))
    make_run(sortlab, "b", {**dict.fromkeys(range(1, 2000), 100), 2000: 600})
    done = sortlab("compare a b --markdown", status=1)
    shown = verdicts(done)
    assert 60000 < len(done.stdout) <= 65536 and shown[2000] == "slower"
    assert f"{2000 - len(shown)} more rows changed" in done.stdout
    assert len(verdicts(sortlab("compare a b --markdown --all", status=1))) == 2000


def test_one_variant_against_another(sortlab):
    sortlab("run --variant warp_merge,warp_merge_skip,bitonic_packed --n 40,128 --out a")
    done = sortlab("compare a a --markdown --variant warp_merge=warp_merge_skip")
    assert verdicts(done) == {40: "fewer comparisons"} and "bitonic" not in done.stdout
    assert "skip" not in sortlab("compare a a --variant warp_merge").stdout
    assert (
        "did you mean 'warp_merge'" in sortlab("compare a a --variant warp_merge=warp_merg", status=2).stderr
    )
    assert "takes a name" in sortlab("compare a a --variant warp_merge=", status=2).stderr


def test_many_noisy_cases_raise_no_alarm_even_without_a_margin(sortlab):
    for name in "ab":
        make_run(sortlab, name, dict.fromkeys(range(1, 501), 5000), noise=0.05)
    assert "0 faster, 0 slower" in sortlab("compare a b --margin 0").stdout


def test_a_small_slowdown_is_found_among_many_cases(sortlab):
    make_run(sortlab, "a", dict.fromkeys(range(1, 201), 500))
    make_run(sortlab, "b", dict.fromkeys(range(1, 201), 515))
    assert "200 slower" in sortlab("compare a b", status=1).stdout
    assert "200 faster" in sortlab("compare b a").stdout


def test_other_gpus_draw_a_warning_and_text_stays_text(sortlab):
    make_run(sortlab, "a", {1: 9}, variant="a|b")
    make_run(sortlab, "b", {1: 9}, variant="a|b", gpu='<img> "B"')
    done = sortlab("compare a b --markdown")
    assert "different GPUs" in done.stderr and r'\<img\> "B"' in done.stdout and r"| a\|b |" in done.stdout


def test_counts_decide_without_a_gpu(sortlab):
    for out, variant in [("a", "warp_merge_skip"), ("b", "warp_merge")]:
        sortlab(f"run --variant {variant} --n 40,128 --out {out}")
    assert "no case and variant in common" in sortlab("compare a b", status=2).stderr
    path = sortlab.folder / "a/results.csv"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"_skip", b"").replace(b"\n", b"\r\n"))
    assert verdicts(sortlab("compare a b --markdown", status=1)) == {40: "more comparisons"}
    assert "1 fewer comparisons" in sortlab("compare b a").stdout


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("results.csv", "ok,", "ok,fast", "not a plain number"),
        ("results.csv", "ok,", "ok,,", "results.csv:2: the row has 7 cells"),
        ("results.csv", ",", ";", "must be comma-separated"),
        ("results.csv", "ok", "o" * 2**21, "longer than the limit"),
        ("run.json", ": 1", ": 2", "needs a newer sortlab"),
        ("run.json", "}", "", "not the JSON object"),
    ],
    ids=range(6),
)
def test_damaged_runs_are_refused(sortlab, name, old, new, message):
    make_run(sortlab, "a", {1: 9})
    path = sortlab.folder / "a" / name
    path.write_text(path.read_text().replace(old, new))
    assert message in sortlab("compare a a", status=2).stderr


def test_a_run_equals_itself_even_after_pandas_has_saved_it(fast):
    recorded, saved = ROOT / "paper/data/merge", fast.folder / "saved"
    shutil.copytree(recorded, saved)
    results = saved / "results.csv"
    results.write_text(re.sub(r",(16|128|1024|50),", r",\1.0,", results.read_text()))
    for other in (recorded, saved):
        report = fast("compare", recorded, other).stdout
        assert "1.0000 over" in report and " 0 unclear" in report and "only in" not in report


def test_an_export_has_each_timed_row_in_seconds(sortlab):
    make_run(sortlab, "a", {8: 200, 9: 50, 10: 7}, statuses={10: "wrong"}, variant="x@y", gpu='"A" \\ GPU')
    for _ in range(2):
        sortlab("export a --to nvbench --out new/a.json")
    exported = json.loads((sortlab.folder / "new/a.json").read_text())
    (benchmark,) = exported["benchmarks"]
    assert exported["devices"] == [{"id": 0, "name": '"A" \\ GPU'}] and benchmark["name"] == "sort/x@y"
    assert [(axis["name"], axis["type"]) for axis in benchmark["axes"]] == [("key", "string"), ("n", "int64")]
    assert [state["name"] for state in benchmark["states"]] == ["Device=0 n=8", "Device=0 n=9"]
    found = {s["tag"]: float(s["data"][0]["value"]) for s in benchmark["states"][0]["summaries"]}
    line = (sortlab.folder / "a/samples.csv").read_text().splitlines()[1]
    times = np.array(line.split(",")[2].split(), dtype=float) / 1e6
    assert found["nv/cold/time/gpu/mean"] == pytest.approx(times.mean())
    assert found["nv/cold/time/gpu/q3"] == pytest.approx(np.quantile(times, 0.75))
    assert found["nv/cold/time/gpu/stdev/relative"] == pytest.approx(times.std(ddof=1) / times.mean())


def test_an_export_needs_times_and_overwrites_no_other_file(sortlab):
    make_run(sortlab, "a", {8: 200})
    sortlab("run --variant auto --n 8 --out counted")
    assert "has no times" in sortlab("export counted --to nvbench --out x.json", status=2).stderr
    assert "not an earlier export" in sortlab("export a --to nvbench --out a/run.json", status=2).stderr
    assert "nvbench" in sortlab("export a --to csv --out x.json", status=2).stderr
