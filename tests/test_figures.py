"""Kinds of figure, their options, and the rules that our own figures keep."""

import csv
import io
import shutil

import pytest
from matplotlib.image import imread

from conftest import ROOT

RECORDED = ROOT / "tests/released/format_1"


def plot(sortlab, sections, run=RECORDED, status=0):
    (sortlab.folder / "figures.ini").write_text(sections)
    return sortlab("plot", run, "--experiment", "figures.ini", "--out", "out", status=status)


def numbers(sortlab, name):
    return list(csv.DictReader(io.StringIO((sortlab.folder / f"out/{name}.csv").read_text())))


@pytest.fixture
def selected(fast, monkeypatch):
    """Each figure of an experiment, with the rows that it takes from a recorded run. Nothing is drawn."""
    monkeypatch.syspath_prepend(ROOT / "plots")
    from runs import read_run
    from spec import read_specs

    def select(experiment, name):
        run = ROOT / "paper/data" / name
        fast("plot", run, "--experiment", experiment, "--out", "out", env={"PYTHON": shutil.which("true")})
        rows = read_run(run).rows
        specs = read_specs(fast.folder / "out/figures.json")
        return [(spec, [row for row in rows if spec.selects(row, [])]) for spec in specs]

    return select


@pytest.fixture
def composed(fast, selected):
    """The matplotlib figure of one section, drawn from a recorded run."""
    from main import compose

    def draw(section, name):
        (fast.folder / "figures.ini").write_text("[figure f]\n" + section)
        ((spec, rows),) = selected("figures.ini", name)
        figure = compose(spec, rows)
        figure.draw_without_rendering()
        return figure

    return draw


def test_conditions_compare_numbers_and_exclude_values(fast):
    conditions = "n>=2^20, n < 2^28, key != i8, speedup>1.5, left=25, left=75, variant=auto"
    plot(fast, f"[figure f]\nx = n\ny = speedup\nwhere = {conditions}", ROOT / "paper/data/merge")
    with (ROOT / "paper/data/merge/results.csv").open() as file:
        expected = [
            row["speedup"]
            for row in csv.DictReader(file)
            if 2**20 <= int(row["n"]) < 2**28 and row["key"] != "i8" and row["left"] in ("25", "75")
            if row["variant"] == "auto" and row["speedup"] and float(row["speedup"]) > 1.5
        ]
    assert len(expected) > 5 and [row["speedup"] for row in numbers(fast, "f")] == expected


def test_a_table_is_latex_and_markdown_in_which_text_stays_text(sortlab):
    sortlab("run --variant warp_merge,warp_merge_skip --key f32 --n 8,40 --out run")
    section = "[figure t]\nkind = table\nx = n\ny = variant\nvalue = comparisons\n"
    plot(sortlab, section + "labels = warp_merge=[a|b] 5% \\input{x} <i>", "run")
    counts = [row["comparisons"] for row in numbers(sortlab, "t")]
    assert (sortlab.folder / "out/t.md").read_text().splitlines()[2:] == [
        "| variant | n = 8 | n = 40 |",
        "|---|---:|---:|",
        rf"| \[a\|b\] 5% \\input{{x}} \<i\> | {counts[0]} | {counts[2]} |",
        f"| warp_merge_skip | {counts[1]} | {counts[3]} |",
    ]
    tex = (sortlab.folder / "out/t.tex").read_text()
    assert r"{[}a\textbar{}b] 5\% \textbackslash{}input\{x\} \textless{}i\textgreater{} & " in tex
    assert rf"warp\_merge\_skip & {counts[1]} & {counts[3]} \\" + "\n\\bottomrule" in tex


def test_a_table_overwrites_no_other_file(sortlab):
    (sortlab.folder / "out").mkdir()
    (sortlab.folder / "out/README.md").write_text("mine")
    assert (
        "would overwrite" in plot(sortlab, "[figure README]\nkind = table\nvalue = time_us", status=2).stderr
    )


def test_bars_take_labels_and_limits(composed, fast):
    figure = composed(
        "kind = bars\nx = key\ny = time_us\nvariant = auto, cub_merge\nsweep = grid\n"
        "where = n=2^20, dist=uniform, left=50\nxlabel = Type; $1, or $2\nylabel = Time\nylim = 0, 2^6\n"
        "labels = auto=Ours",
        "merge",
    )
    fast("plot", ROOT / "paper/data/merge", "--experiment", "figures.ini", "--out", "out")
    (axes,) = figure.axes
    drawn = sorted(bar.get_height() for bar in axes.patches)
    assert drawn == sorted(float(row["time_us"]) for row in numbers(fast, "f")) and len(drawn) == 14
    assert (axes.get_xlabel(), axes.get_ylabel(), axes.get_ylim()) == (r"Type; \$1, or \$2", "Time", (0, 64))
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["Ours", "CUB merge"]


@pytest.mark.slow
def test_categories_are_not_joined_and_ticks_keep_one_style(composed):
    chosen = "variant = auto\nsweep = grid\nwhere = n=2^20, dist=uniform, left=50"
    (axes,) = composed(f"x = key\ny = time_us\n{chosen}", "merge").axes
    assert [line.get_linestyle() for line in axes.lines] == ["None"]
    (axes,) = composed(
        "x = n\ny = comparisons\nsweep = counts\nvariant = cub_merge_sort", "comparison_counts"
    ).axes
    assert {label.get_text()[:3] for label in axes.get_xticklabels()} == {"$2^"}


def test_a_heat_map_orders_its_numbers(composed):
    figure = composed("kind = heatmap\nx = n\ny = sweep\nvalue = speedup\nvariant = auto", "applications")
    labels = [label.get_text() for label in figure.axes[0].get_xticklabels()]
    sizes = [
        2 ** int(text[4:-2]) if text.startswith("$2^") else int(text.replace(",", "")) for text in labels
    ]
    assert len(sizes) > 5 and sizes == sorted(sizes)


def test_a_narrow_loss_and_a_narrow_gain_differ_plainly_in_colour(composed):
    figure = composed("kind = heatmap\nx = n\ny = key\nvalue = speedup\nwhere = left=25, dist=and5", "merge")
    from heatmap import colour_scale

    loss, gain = (colour_scale("speedup", []).to_rgba(ratio) for ratio in (0.99, 1.01))
    assert gain[2] - loss[2] > 0.4
    assert [label.get_text() for label in figure.axes[-1].get_xticklabels()] == ["1/3", "1/2", "1", "2", "3"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("where = n=>8", "figures.ini:4: unknown relation '=>'"),
        ("where = key<f32", "figures.ini:4: the column key holds names"),
        ("where = speedup>fast", "figures.ini:4: bad limit 'fast'"),
        ("xlim = 8", "figures.ini:4: 'xlim' takes the low end"),
        ("ylim = 9, 2", "figures.ini:4: 'ylim' takes the low end"),
        ("ylim = 0, 2\nyscale = log", "figures.ini:4: 'ylim' must be positive"),
        ("labels = Ours", "figures.ini:4: bad label 'Ours'"),
        ("kind = table", "figures.ini:1: figure 'f' needs 'value'"),
    ],
)
def test_errors_name_the_file_and_line(sortlab, line, message):
    assert message in plot(sortlab, f"[figure f]\nx = n\ny = time_us\n{line}", status=2).stderr


def test_a_file_of_figures_cannot_be_run(sortlab):
    (sortlab.folder / "figures.ini").write_text("[figure f]\nx = n\ny = time_us")
    assert "sortlab plot" in sortlab("experiment figures.ini", status=2).stderr


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(path.name for path in (ROOT / "paper/data").iterdir()))
def test_each_figure_of_a_recorded_run_has_rows_and_at_most_six_lines_in_a_panel(selected, name):
    """`make figures` draws them all."""
    from runs import group

    figures = selected(name, name)
    assert figures
    for spec, rows in figures:
        assert rows, spec.name
        for panel in group(rows, spec.panel).values() if spec.kind in ([], ["lines"]) else []:
            assert len(group(panel, ["variant"])) + len(spec.reference) <= 6, spec.name


@pytest.mark.slow
def test_no_legend_runs_off_its_figure(fast):
    fast("plot", ROOT / "paper/data/comparison_counts", "--out", "out")
    pictures = sorted((fast.folder / "out").glob("*.png"))
    assert len(pictures) == 4
    for picture in pictures:
        assert imread(picture)[:, [0, -1]].min() == 1, picture.name
