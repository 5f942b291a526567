"""New variants in the checkout and outside it, Python peers, and the installed package."""

import json
import re
import shutil
from pathlib import Path

import pytest

from conftest import BUILD, ROOT, Sortlab, outside, read_rows, shell

ANOTHER_ABI = "#include <sortlab.h>\n#undef SORTLAB_ABI_VERSION\n#define SORTLAB_ABI_VERSION 7\n"


@pytest.mark.slow
@pytest.mark.parametrize("op", ["sort", "merge", "partition", "top_k", "order_by"])
def test_a_new_variant_conforms_counts_and_joins_an_experiment(prefix, tmp_path, op):
    outside(prefix, tmp_path, "new-variant", "NAME=mine", f"OP={op}")
    outside(prefix, tmp_path, "mine.emu.so")
    installed = Sortlab(prefix / "bin", "emu", tmp_path)
    assert " 0 failed" in installed("verify --load mine.emu.so --variant mine --effort 0.05").stdout
    (tmp_path / "own.ini").write_text(
        "[all]\nop = sort, merge, partition, top_k, order_by\nvariant = auto\nn = 8\n"
    )
    installed("experiment own.ini --load mine.emu.so --variant mine --out out")
    (row,) = (row for row in read_rows(tmp_path / "out") if row["variant"] == "mine")
    assert row["op"] == op and bool(row["comparisons"]) == (op != "partition")
    assert op != "sort" or row["comparisons"] == "56"


@pytest.mark.parametrize(
    ("old", "new", "status", "message"),
    [
        ('#include "core/', ANOTHER_ABI + '#include "core/', 2, "has ABI version 7, but this sortlab has 1"),
        ('"mine"', '"bitonic"', 2, "'bitonic', and that is a duplicate name"),
        ("job.order.less(ranks[a], ranks[b])", "ranks[a] <= ranks[b]", 1, "cmp(x, x)"),
    ],
)
def test_a_spoilt_variant_is_told_what_is_wrong(prefix, tmp_path, old, new, status, message):
    (tmp_path / "mine.cu").write_text(
        (ROOT / "templates/sort.cu").read_text().replace("new_variant", "mine").replace(old, new, 1)
    )
    outside(prefix, tmp_path, "mine.emu.so")
    assert (
        message
        in Sortlab(BUILD, "emu", tmp_path)(
            "verify --load mine.emu.so --variant mine --fail-fast", status=status
        ).stderr
    )


def test_a_plugin_that_is_too_old_is_told_to_rebuild(fast):
    vtable = "const sortlab_variant sortlab_sort_old = {1, offsetof(sortlab_variant, features)};"
    (fast.folder / "old.c").write_text(f"#include <sortlab.h>\n{vtable}\n")
    shell("cc", "-shared", "-fPIC", f"-I{ROOT}/algos", "old.c", "-o", "old.so", cwd=fast.folder)
    assert "rebuild it against this sortlab.h" in fast("list --load old.so", status=2).stderr


def test_a_c_caller_is_read_only_as_far_as_its_structs_go(tmp_path):
    library = [f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lsortlab_emu"]
    shell("cc", f"-I{ROOT}/algos", ROOT / "tests/caller.c", *library, "-o", "caller", cwd=tmp_path)
    assert shell("./caller", cwd=tmp_path).splitlines() == [
        "whole: supported 1, status 0, 9 5 2 -1",
        "as a merge: supported 0, status 1, 0 0 0 0",
        "as a partition: supported 0, status 1, 0 0 0 0",
        "cut short: supported 1, status 0, -1 2 5 9",
        "no size: supported 0, status 1, 0 0 0 0",
        "problem.size is 0; set it to sizeof(sortlab_problem)",
    ]


def test_each_installed_header_compiles_alone(prefix):
    headers = sorted(prefix.glob("include/sortlab/primitives/*.cuh"))
    includes = [f"-I{prefix}/include", f"-I{prefix}/include/sortlab"]
    shell("c++", "-std=c++17", "-fsyntax-only", "-w", *includes, "-x", "c++", *headers, cwd=prefix)
    assert len(headers) > 10


def test_loaded_variants_keep_their_own_inline_constants(prefix, tmp_path):
    for name in ("first", "second"):
        source = (ROOT / "templates/sort.cu").read_text().replace("new_variant", name)
        source = re.sub(r'took\("\w+"', "took(PATH", source)
        (tmp_path / f"{name}.cu").write_text(f'inline constexpr char PATH[] = "{name}";\n{source}')
    outside(prefix, tmp_path, "first.emu.so", "second.emu.so")
    rows = Sortlab(BUILD, "emu", tmp_path).rows(
        "--load first.emu.so --load second.emu.so --variant first,second --n 8"
    )
    assert [row["path"] for row in rows] == ["first", "second"]


@pytest.mark.slow
def test_in_the_checkout_a_variant_joins_by_existing(tmp_path):
    shell("cp", "-r", "Makefile", "mk", "algos", "ref", "harness", "templates", tmp_path, cwd=ROOT)
    for words, message in [
        ("NAME=auto OP=sort", "exists"),
        ("NAME=bitonic OP=sort", "taken"),
        ("NAME=cub_rows OP=sort", "taken"),
        ("NAME=a;b OP=sort", "NAME must"),
        ("NAME=x", "OP must"),
    ]:
        assert message in shell("make", "new-variant", *words.split(), cwd=tmp_path, status=2)
    for module in [*tmp_path.glob("algos/*/**/*.cu")]:
        module.unlink()
    (tmp_path / "algos/peers/none.cu").write_text("SORTLAB_VARIANT(sort, none)\n")
    shell("make", "new-variant", "NAME=mine", "OP=sort", cwd=tmp_path)
    (tmp_path / "algos/sort/own/family").mkdir(parents=True)
    mine = (tmp_path / "algos/sort/mine.cu").rename(tmp_path / "algos/sort/own/family/mine.cu")
    verify = ["make", "verify", "VARIANT=mine", "QUICK=1", "BACKEND=emu", "OPTIMIZE=-O0", "SHARED_KERNELS="]
    assert " 0 failed" in shell(*verify, cwd=tmp_path)
    mine.touch()
    rebuilt = [
        line.split()
        for line in shell(*verify, cwd=tmp_path).splitlines()
        if line.startswith(("  CC", "  EMU"))
    ]
    assert rebuilt == [["EMU", "algos/sort/own/family/mine.cu"]]


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
@pytest.mark.parametrize("backend", ["cuda", "ptx/sm_90"])
@pytest.mark.slow
def test_a_patch_to_cub_rebuilds_what_includes_it(tmp_path, backend):
    cub, source = tmp_path / "cccl/cub", tmp_path / "mine.cu"
    cub.mkdir(parents=True)
    (cub / "version.cuh").write_text('#pragma GCC system_header\n#include "inner.cuh"\n')
    source.write_text("#include <cub/version.cuh>\nextern const char edition[] = EDITION;\n")
    built = f"{tmp_path}/build/{backend}/{source.with_suffix('.o')}"
    settings = [f"BUILD={tmp_path}/build", f"CCCL={cub.parent}", f"EXTRA_VARIANTS={source}", "ARCH=sm_90"]
    for edition in ("the stock CUB", "a patched CUB"):
        (cub / "inner.cuh").write_text(f'#define EDITION "{edition}"\n')
        shell("make", built, *settings, cwd=ROOT)
        assert edition.encode() in Path(built).read_bytes()


def test_the_installed_command_finds_its_experiments_and_plots(prefix, tmp_path):
    report = shell(prefix / "bin/sortlab", "experiment", "merge", "--quick", cwd=tmp_path)
    assert " 0 failed" in report and ("figure: " in report or "no figure " in report)


def test_the_example_sorts_on_a_gpu(gpu):
    cuda = Path(shell("sh", "-c", "realpath $(command -v nvcc)", cwd=ROOT).strip()).parents[1]
    shell("mk/install.sh", BUILD, "1.0", "sm_90", cuda, cwd=ROOT, PREFIX=str(gpu.folder))
    flags = shell(
        "pkg-config", "--cflags", "--libs", gpu.folder / "lib/pkgconfig/sortlab.pc", cwd=ROOT
    ).split()
    shell("cc", ROOT / "examples/argsort.c", *flags, "-o", "argsort", cwd=gpu.folder)
    assert shell("./argsort", cwd=gpu.folder).split()[3::4] == list("14032")


PEERS = """
import numpy as np
import sortlab

@sortlab.peer(keys=["i8", "u32", "i64"], values=["index64"], stable=True, library="numpy")
def numpy_sort(call):
    keys = np.asarray(call.keys_in)
    order = np.argsort(~keys if call.problem.descending else keys, kind="stable")
    np.asarray(call.values_out)[:] = order
    np.asarray(call.keys_out)[:] = np.take_along_axis(keys, order, -1)

@sortlab.peer(keys=["i32"], op="merge", supports=lambda problem: not problem.descending)
def numpy_merge(call):
    np.asarray(call.keys_out)[:] = np.sort(np.concatenate([call.keys_in, call.right_keys]))

@sortlab.peer(keys=["i16"], op="partition")
def numpy_partition(call):
    keys = np.asarray(call.keys_in)
    below = keys < np.frombuffer(call.threshold, "i2") if call.threshold else keys == keys
    chosen = np.asarray(call.flags) != 0 if call.problem.by_flags else below
    count = np.asarray(call.selected_count)[0] = chosen.sum()
    np.asarray(call.keys_out)[:count] = keys[chosen]
    np.asarray(call.rejected_keys)[: len(keys) - count] = keys[~chosen]

@sortlab.peer(keys=["u32"], values=["index64"])
def copies(call):
    np.asarray(call.keys_out)[:] = call.keys_in

@sortlab.peer(keys=["u32"], values=["index64"])
def raises(call):
    raise RuntimeError("no sort today")
"""


def test_python_peers_meet_the_same_checker(fast):
    (fast.folder / "peers.py").write_text(PEERS)
    report = fast("verify --load peers.py --quick --variant numpy_sort,numpy_merge,numpy_partition").stdout
    assert " 0 failed" in report and len(re.findall(r"numpy_\w+ +[1-9]", report)) == 3
    done = fast(
        "run --load peers.py --variant copies,raises,numpy_sort --value index64 --n 9 --out out", status=1
    )
    rows = read_rows(fast.folder / "out")
    assert [(row["status"], row["peer"]) for row in rows] == [
        ("wrong", "yes"),
        ("crashed", "yes"),
        ("ok", "yes"),
    ]
    assert "no sort today" in done.stderr and "--load peers.py" in done.stderr
    assert json.loads((fast.folder / "out/run.json").read_text())["python_peers"] == "numpy"


def test_there_is_no_limit_on_the_number_of_python_peers(fast):
    body = "np.asarray(call.keys_out)[:] = np.sort(call.keys_in)"
    peer = "@sortlab.peer(keys=['u32'])\ndef peer_{}(call): " + body + "\n"
    (fast.folder / "peers.py").write_text(
        "import numpy as np, sortlab\n" + "".join(map(peer.format, range(40)))
    )
    assert [row["status"] for row in fast.rows("--load peers.py --variant peer_0,peer_39 --n 9")] == [
        "ok",
        "ok",
    ]


@pytest.mark.skipif(not Path("/usr/share/i18n/locales/de_DE").exists(), reason="needs the locales package")
def test_a_python_peer_that_sets_the_locale_leaves_decimal_points(fast):
    shell("localedef", "-i", "de_DE", "-f", "UTF-8", fast.folder / "de_DE.UTF-8", cwd=ROOT)
    (fast.folder / "peers.py").write_text(
        f"import locale\nlocale.setlocale(locale.LC_ALL, 'de_DE.UTF-8')\n{PEERS}"
    )
    fast("run --load peers.py --variant bitonic --n 9 --out out", env={"LOCPATH": str(fast.folder)})
    assert read_rows(fast.folder / "out")[0]["comparison_bound"] == "18.4691"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import nothing_at_all", "No module named"),
        ("x = 1", "has no variant"),
        (PEERS.replace('"i16"', '"int"'), "unknown key 'int'"),
    ],
    ids=range(3),
)
def test_a_bad_python_file_is_named(fast, source, message):
    (fast.folder / "peers.py").write_text(source)
    assert message in fast("list --load peers.py", status=2).stderr


def test_torch_on_a_gpu_is_verified_timed_and_names_its_kernels(gpu):
    pytest.importorskip("torch")
    assert " 0 failed" in gpu("verify --variant torch_sort --effort 0.2").stdout
    ours, torch = gpu.rows(
        "--variant auto,torch_sort --key f32 --value index64 --n 100 --rows 50 --dist extremes"
    )
    assert (
        "sort" in torch["path"].lower() and float(torch["time_us"]) > 0 and ours["baseline"] == "torch_sort"
    )
