"""Experiment files, their figures, and the recorded runs."""

import json
import shutil
import subprocess
import sys

import pytest

from conftest import ROOT, read_rows

EXPERIMENTS = sorted(path.stem for path in (ROOT / "experiments").glob("*.ini") if not path.is_symlink())
SMALL = """\
[rows]
variant = warp_merge, bitonic  # a comment
n = 2..4
n = 8

[figure counts]
title = costs $1, "or" $2
x = n
y = comparisons
"""


def write(sortlab, text):
    (sortlab.folder / "mine.ini").write_bytes(text.encode())


@pytest.mark.slow
def test_an_experiment_ends_by_naming_its_results_and_figures(sortlab):
    write(sortlab, SMALL)
    report = sortlab("experiment mine.ini --out out").stdout
    assert report.splitlines()[-3:] == [
        "results: out/results.csv",
        "figure: out/figures/counts.png (and .pdf, .csv)",
        "report: out/figures/report.html",
    ]
    assert [row["n"] for row in read_rows(sortlab.folder / "out")][::2] == ["2", "3", "4", "8"]
    sortlab("plot out --out again")
    for name, magic in [
        ("counts.png", b"\x89PNG"),
        ("counts.pdf", b"%PDF"),
        ("counts.csv", b"variant,n,comparisons\nwarp_merge,2,"),
    ]:
        first = (sortlab.folder / "out/figures" / name).read_bytes()
        assert first.startswith(magic) and first == (sortlab.folder / "again" / name).read_bytes()


def test_runs_share_a_figure_at_column_width_with_its_fonts(sortlab):
    write(sortlab, SMALL)
    for out in ("a/out", "b/out"):
        sortlab(f"experiment mine.ini --no-figures --out {out}")
    sortlab("plot a/out b/out --out both")
    lines = (sortlab.folder / "both/counts.csv").read_text().splitlines()
    assert lines[0] == "variant,n,run,comparisons" and len(lines) == 17 and ",b/out," in lines[-1]
    pdf = (sortlab.folder / "both/counts.pdf").read_bytes()
    assert b"/FontFile2" in pdf and b"/MediaBox [ 0 0 241.2 " in pdf


def test_a_logarithmic_axis_has_no_more_labels_than_fit(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "plots")
    from lines import powers_of_two

    assert powers_of_two(2**9.1, 2**28.9, 5) == [2**12, 2**16, 2**20, 2**24, 2**28]
    assert all(1 <= len(powers_of_two(1.1, 2**k, 5)) <= 5 for k in range(1, 40))
    assert powers_of_two(33, 47, 5) == [40]


def test_figures_overwrite_no_other_file_and_one_bad_figure_spares_the_rest(sortlab):
    write(
        sortlab,
        SMALL
        + "[figure bad]\nx = n\ny = path\n[figure results]\nx = variant\ny = comparisons\nwhere = n=2, n=8\n",
    )
    assert "figure bad: the column path" in sortlab("experiment mine.ini --out out").stderr
    assert len((sortlab.folder / "out/figures/results.csv").read_text().splitlines()) == 5
    assert "would overwrite 'out/results.csv'" in sortlab("plot out --out out", status=2).stderr
    assert len(read_rows(sortlab.folder / "out")) == 8


def test_publishing_takes_only_a_whole_verified_gpu_run(sortlab):
    def publish(name="run.json", old="", new="", status=2):
        shutil.copytree(ROOT / "tests/released/format_1", sortlab.folder / "run", dirs_exist_ok=True)
        path = sortlab.folder / "run" / name
        path.write_text(path.read_text().replace(old, new, 1))
        return sortlab("publish run --out data", status=status).stderr

    assert "unfinished" in publish(old='"complete": true', new='"complete": false')
    assert "clean commit" in publish(old='"dirty": false', new='"dirty": true')
    assert "not run on a GPU" in publish(old='"backend": "cuda"', new='"backend": "emu"')
    assert "--load or --input" in publish(old=" --no-figures", new=" --load x.so")
    assert "not those of the file" in publish("experiment.ini", "25, 50, 75", "50")
    assert "a variant failed" in publish("results.csv", ",ok,", ",wrong,")
    assert "limit is 20 MB" in publish("samples.csv", "\n", "\n" * 2 * 10**7)
    assert not (sortlab.folder / "data").exists()
    publish(status=0)
    publish(old="H100", new="H200", status=0)
    (replaced,) = sortlab.folder.glob("results/*/run.json")
    assert "H100" in replaced.read_text() and "H200" in (sortlab.folder / "data/merge/run.json").read_text()


def test_a_run_on_files_is_published_without_the_paths_of_its_machine(sortlab):
    run = shutil.copytree(ROOT / "paper/data/real_data", sortlab.folder / "run")
    ours = (ROOT / "experiments/real_data.ini").read_text()
    (run / "experiment.ini").write_text(ours.replace("= ../", "= /home/someone/experiments/../"))
    sortlab("publish run --out data")
    assert (sortlab.folder / "data/real_data/experiment.ini").read_text() == ours
    (run / "experiment.ini").write_text(ours.replace("= ../", "= /home/someone/other/../"))
    assert "not those of the file" in sortlab("publish run --out data", status=2).stderr


def test_results_are_kept_when_matplotlib_cannot_be_had(sortlab):
    write(sortlab, SMALL)
    done = sortlab(
        "experiment mine.ini --out out", env={"PYTHON": "false", "SORTLAB_VENV": str(sortlab.folder / "venv")}
    )
    assert "matplotlib" in done.stderr and "make figures RUN=out" in done.stdout
    assert len(read_rows(sortlab.folder / "out")) == 8


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        str.upper,
        lambda text: "My study\n\n" + text.replace("warp_merge, ", "warp_merge;").replace("2..4", "2\t3;4"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace(" ", "\t").rstrip(),
    ],
)
def test_files_saved_elsewhere_read_the_same(sortlab, respell):
    for out, text in [("plain", SMALL), ("respelled", respell(SMALL))]:
        write(sortlab, text)
        sortlab(f"experiment mine.ini --no-figures --out {out}")
    assert (sortlab.folder / "plain/results.csv").read_text().lower() == (
        sortlab.folder / "respelled/results.csv"
    ).read_text().lower()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[a]\nn = 8\nkeys = f32", "mine.ini:3: unknown option 'keys'; did you mean 'key'"),
        ("[a]\r\n\r\nkey = f31", "mine.ini:3: unknown --key 'f31'"),
        ("[a]\nvariant = auto, nope\nn = 8", "mine.ini:2: unknown variant 'nope'"),
        ("[a]\nn = 8\n[b]\nkey = f32", "mine.ini:3: a sweep needs --n"),
        ("n = 8", "mine.ini:1: 'n' comes before any section"),
        ("[a]\nn 8", "mine.ini:2: expected 'key = value'"),
        ("[a]\nn = 8\n[a]", "mine.ini:3: there is already a sweep named 'a'"),
        ("[a]\nn = 8\n[figure ../f]", "mine.ini:3: bad section name"),
        ("[a]\nn = 8\n[figure f]\nx = n\ny = time", "mine.ini:5: unknown column 'time'"),
        ("[a]\nn = 8\n[figure f]\nx = n", "mine.ini:3: figure 'f' needs 'y'"),
        ("[a]\nn = 8\n[figure f]\nx = n\ny = time_us\nsweep = b", "mine.ini:6: unknown sweep 'b'"),
        ("# nothing", "has no sweep"),
        (
            "".join(f"[s{i}]\nn = 1..999999\n" for i in range(99)),
            "mine.ini:10: the experiment has 4999995 cases",
        ),
        ("[a]\nselect = " + "0..100:0.001," * 20, "limit of 1000000 values"),
    ],
)
def test_errors_name_the_file_and_line(sortlab, text, message):
    write(sortlab, text)
    assert message in sortlab("experiment mine.ini --out out", status=2).stderr
    assert not (sortlab.folder / "out").exists()


NEED_FILES = {"real_data", "real_tables", "records"}


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(EXPERIMENTS) - NEED_FILES))
def test_each_experiment_runs_without_a_gpu_and_says_what_it_left_out(fast, name):
    """Every sweep is planned, and a quarter of the inputs run."""
    done = fast(f"experiment {name} --quick --shard 1/4 --no-figures --out out")
    assert "0 failed" in done.stdout and "left out of" in done.stderr
    peer = "header" if name == "header" else "cub_"
    assert peer in json.loads((fast.folder / "out/run.json").read_text())["left_out"]


@pytest.mark.parametrize("name", sorted(path.name for path in (ROOT / "paper/data").iterdir()))
def test_recorded_runs_are_whole_and_verified(name):
    folder = ROOT / "paper/data" / name
    description = json.loads((folder / "run.json").read_text())
    assert description["complete"] and description["gpu"] and description["dirty"] is False
    assert {(row["status"], bool(row["time_us"])) for row in read_rows(folder)} <= {
        ("ok", True),
        ("unsupported", False),
    }


@pytest.mark.parametrize(
    ("variable", "message"), [("EXP=nope", "small_sizes"), ("CCCL=/nowhere", "cub/version.cuh")]
)
def test_make_refuses_bad_variables_before_it_builds(variable, message):
    done = subprocess.run(
        ["make", "experiment", "EXP=small_sizes", variable],
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 2 and variable.split("=")[1] in done.stderr and message in done.stderr


def test_the_documents_tables_are_those_of_the_recorded_runs(tmp_path):
    """If this fails, run `make figures`."""
    documents = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    copies = [shutil.copy(document, tmp_path) for document in documents]
    blank = tmp_path / "blank.md"
    blank.write_text("<!-- table: application-means -->\n<!-- end -->")
    shutil.copytree(ROOT / "paper/data", tmp_path / "data")
    shutil.copy(ROOT / "paper/python_calls.csv", tmp_path)
    description = tmp_path / "data/small_sizes/run.json"
    description.write_text(description.read_text().replace("H100", r"\\input{x} 5% a_b"))
    subprocess.run(
        [sys.executable, "-B", ROOT / "plots/report.py", tmp_path / "data", tmp_path, blank, *copies],
        check=True,
    )
    assert [(tmp_path / document.name).read_text() for document in documents] == [
        document.read_text() for document in documents
    ]
    assert blank.read_text() in (ROOT / "README.md").read_text() and "×" in blank.read_text()
    assert r"\textbackslash{}input\{x\} 5\% a\_b" in (tmp_path / "findings.tex").read_text()
