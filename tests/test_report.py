"""`sortlab report`, in a headless Chromium; and what a run keeps for it."""

import csv
import math
import shlex
import shutil
import statistics

import pytest

from conftest import BUILD, ROOT, Sortlab, outside, read_rows, shell

SCOREBOARD = ROOT / "paper/data/scoreboard"
HOSTILE = "</script><img src=x onerror=alert(1)><b>$x</b>'%{y}"
pytestmark = pytest.mark.xdist_group("report")


class Page:
    def __init__(self, driver, path):
        self.driver = driver
        driver.get("about:blank")
        driver.get(path.as_uri())

    def texts(self, selector):
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)", selector
        )

    def click(self, selector):
        self.driver.find_element("css selector", selector).click()

    def table(self, section):
        headers, cells = self.texts(f"#{section} th"), self.texts(f"#{section} td")
        return [dict(zip(headers, cells[i:])) for i in range(0, len(cells), len(headers))]


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromedriver"):
        pytest.skip("needs Chromium and its chromedriver")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    for argument in (
        "--headless",
        "--no-sandbox",
        "--disable-dev-shm-usage",
        "--disable-background-networking",
    ):
        options.add_argument(argument)
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


@pytest.fixture
def report(browser, sortlab):
    def opened(*runs):
        sortlab("report --out page.html", *runs)
        return Page(browser, sortlab.folder / "page.html")

    yield opened
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []


def changed_copy(run, to, change):
    shutil.copytree(run, to)
    rows = [{**row, **change(row)} for row in read_rows(run)]
    with (to / "results.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return to


@pytest.mark.slow
def test_the_ranking_follows_the_selection_and_the_address_keeps_it(report, browser, tmp_path):
    page = report(SCOREBOARD)
    assert (tmp_path / "page.html").stat().st_size < 10e6
    page.click('.chip[name="key"][value="f32"]')
    page.click('.chip[name="variant"][value="cub_radix"]')
    rows = [
        r for r in read_rows(SCOREBOARD) if r["time_us"] and r["key"] != "f32" and r["variant"] != "cub_radix"
    ]
    best = {}
    for row in rows:
        case = row["case"]
        best[case] = min(best.get(case, math.inf), float(row["time_us"]))
    ratios = [float(row["time_us"]) / best[row["case"]] for row in rows if row["variant"] == "cub_rows"]
    for _ in range(2):
        ranks = {rank["variant"]: rank for rank in page.table("ranking")}
        assert ranks["cub_rows"]["mean"] == f"{statistics.geometric_mean(ratios):.2f}×"
        assert ranks["cub_rows"]["cases"] == str(len(ratios))
        assert set(page.texts("#trend .legendtext")) == set(ranks) == {row["variant"] for row in rows}
        browser.refresh()


@pytest.mark.slow
def test_the_table_sorts_and_a_row_shows_its_samples_on_a_narrow_screen(report, browser):
    browser.execute_cdp_cmd(
        "Emulation.setDeviceMetricsOverride",
        {"width": 380, "height": 800, "deviceScaleFactor": 1, "mobile": False},
    )
    page = report(SCOREBOARD)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 380
    page.click("#sort-time_us")
    page.click("#sort-time_us")
    slowest = max(read_rows(SCOREBOARD), key=lambda row: float(row["time_us"] or 0))
    assert page.table("cases")[0]["time_us"] == f"{float(slowest['time_us']):,.0f}"
    page.click("#cases td")
    assert len(page.texts("#samples .point")) == int(slowest["samples"])
    assert f"--variant {slowest['variant']} " in page.texts("#replay")[0]
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_two_runs_get_the_verdicts_of_compare(report, sortlab, tmp_path):
    before = ROOT / "paper/data/merge"
    slow = [row for row in read_rows(before) if row["variant"] == "auto" and float(row["time_us"] or 0) > 50]
    after = changed_copy(
        before, tmp_path / "after", lambda row: {"time_us": 2 * float(row["time_us"])} if row in slow else {}
    )
    verdicts = {line["verdict"]: line for line in report(before, after).table("verdicts")}
    assert slow and verdicts["slower"] == {"verdict": "slower", "cases": str(len(slow)), "mean ratio": "2"}
    assert f"{len(slow)} slower" in sortlab("compare", before, after, status=1).stdout


def test_users_text_stays_text_and_a_replay_command_runs(report, sortlab, tmp_path):
    name = HOSTILE.replace("/", "") + ".txt"
    (tmp_path / name).write_text("3\n1\n2\n")
    sortlab("run --variant warp_merge,rank_sort --key i32 --order desc --out first --input", name)
    page = report(tmp_path / "first")
    page.click("#cases td")
    program, command, _, backend, *words = shlex.split(page.texts("#replay")[0])
    sortlab("run --out again", *words)
    assert (program, command, backend) == ("sortlab", "run", "emu")
    assert read_rows(tmp_path / "again") == read_rows(tmp_path / "first")[:1]

    page = report(
        changed_copy(
            tmp_path / "first", tmp_path / name[:-4], lambda row: {"variant": HOSTILE + row["variant"]}
        )
    )
    assert page.texts("#trend .legendtext")[0] == HOSTILE + "warp_merge" and not page.texts("img")
    assert HOSTILE + "rank_sort" in [rank["variant"] for rank in page.table("ranking")]


def test_a_failure_comes_first_with_its_shrunk_input(report, tmp_path):
    Sortlab(BUILD / "wrong", "emu", tmp_path)(
        "run --variant writes_zeros --value index --n 50,60 --out out", status=1
    )
    page = report(tmp_path / "out")
    assert page.texts("section h2")[0] == "2 failed" and page.texts("#failures")[0].count("input keys: ") == 1


def test_a_profile_shows_its_kernels(report, tmp_path):
    if not (BUILD / "sample/sortlab").exists():
        pytest.skip("needs nvcc")
    Sortlab(BUILD / "sample", "ptx", tmp_path)(
        "profile --variant warp_merge_skip --n 8 --no-figures --out out"
    )
    page = report(tmp_path / "out")
    page.click("#cases td")
    with (tmp_path / "out/kernels.csv").open() as file:
        assert [row["kernel"] for row in page.table("details")] == [
            row["kernel"] for row in csv.DictReader(file)
        ]


def test_an_experiment_writes_a_report_and_keeps_the_source_of_a_plugin(fast, prefix, tmp_path):
    outside(prefix, tmp_path, "new-variant", "NAME=mine", "OP=sort")
    outside(prefix, tmp_path, "mine.emu.so")
    (tmp_path / "tiny.ini").write_text("[one]\nvariant = mine\nn = 8\n")
    fast("experiment tiny.ini --load mine.emu.so --out out")
    assert (
        "mine"
        in (tmp_path / "out/figures/report.html").read_text().split('id="data"')[1].split("</script>")[0]
    )
    assert (tmp_path / "out/sources/mine.cu").read_text() == (tmp_path / "mine.cu").read_text()


def test_a_build_keeps_the_kernels_that_are_not_committed(tmp_path):
    (tmp_path / "algos").mkdir()
    for name in ("same.cu", "edited.cuh", "deleted.cu"):
        (tmp_path / "algos" / name).write_text("committed")
    git = "git -c user.name=test -c user.email=test@example.org"
    shell(
        "sh", "-c", f"git init -q && git add . && {git} commit -qm start && rm algos/deleted.cu", cwd=tmp_path
    )
    for name in ("edited.cuh", "new one.cu"):
        (tmp_path / "algos" / name).write_text(name)
    shell(ROOT / "mk/keep-uncommitted.sh", "kept", cwd=tmp_path)
    assert sorted(path.read_text() for path in tmp_path.glob("kept/algos/*")) == ["edited.cuh", "new one.cu"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (f"{SCOREBOARD}", "needs --out FILE.html"),
        (". --out a.html", "is not a run"),
        (f"{SCOREBOARD} {SCOREBOARD} --out a.html", "given twice"),
    ],
)
def test_bad_requests_name_their_cause(sortlab, words, cause):
    assert cause in sortlab(f"report {words}", status=2).stderr and not list(sortlab.folder.iterdir())
