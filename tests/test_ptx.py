"""The ptx backend: ordinary CUDA runs, faults are found with their lines, and it computes what a GPU does."""

import csv
import json
import re
import subprocess

import pytest

from conftest import BUILD, ROOT, Sortlab, outside, read_rows, shell

SAMPLE = BUILD / "sample"
FAULTS = (ROOT / "tests/ptx/faults.cu").read_text()
ORDINARY = re.findall(r"^PLAIN_VARIANT\((\w+)\)", (ROOT / "tests/ptx/ordinary.cu").read_text(), re.M)


@pytest.fixture
def ptx(tmp_path):
    if not (SAMPLE / "faults.so").exists():
        pytest.skip("needs nvcc")
    return Sortlab(SAMPLE, "ptx", tmp_path)


def verify_faulty(ptx, name, more="", status=1):
    return ptx(f"verify --variant {name} --n 40 {more} --load", SAMPLE / "faults.so", status=status)


def marked_line(name):
    (number,) = (
        i for i, line in enumerate(FAULTS.splitlines(), 1) if re.search(rf"\S +// .*\b{name}\b", line)
    )
    return f"faults.cu:{number}"


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_cuda_runs_unchanged(ptx, name):
    done = ptx(
        f"verify --variant {name} --n 1,3,33,200 --dist uniform,few_unique --load", SAMPLE / "ordinary.so"
    )
    assert "8 verified, 0 failed" in done.stdout
    assert ("5 calls for three keys, 1.7 each" in done.stdout) == (name == "recursion")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("reads_past_input", "out of bounds: a 4-byte read at offset 160 of a buffer, which has 160 bytes"),
        ("writes_before_scratch", "out of bounds: a 4-byte write at offset -4 of a buffer"),
        ("overruns_shared_array", "at offset 128 of the shared array first, which has 128 bytes"),
        ("misaligned_vector", "misaligned address: a 16-byte write"),
        ("counters_not_zeroed", "use of unwritten shared memory"),
        ("junk_decides_a_store", "and decides a branch"),
        ("copy_not_awaited", "use of unwritten shared memory"),
        ("missing_barrier", "race on shared memory"),
        ("missing_warp_barrier", "race on shared memory"),
        ("blocks_share_a_counter", "race on global memory"),
        ("writer_does_not_fence", "race on global memory"),
        ("reader_does_not_fence", "race on global memory"),
        ("flag_before_barrier", "race on global memory"),
        ("launch_does_not_wait", "a dependent launch that has not waited"),
        ("barrier_in_branch", "divergent barrier"),
        ("warps_at_two_barriers", "divergent barrier"),
        ("mask_omits_caller", "bad mask: 0xffff leaves out lane 16"),
        ("mask_names_absent_lanes", "bad mask: 0xffffffff names lanes 0xffff0000"),
        ("shuffles_from_outside_mask", "reads a lane that takes no part"),
        ("waits_for_ever", "deadlock"),
        ("grid_is_not_resident", "deadlock"),
        ("fills_on_default_stream", "a memset writes it on another stream"),
        ("middle_never_waits", "the dependent launch after that never waits"),
        ("read_only_after_wait", "not read-only for __ldg"),
        ("read_only_but_written", "not read-only for __ldg"),
        ("syncs_half_warps", "race on shared memory"),
        ("junk_is_compared", "use of unwritten shared memory"),
        ("overruns_its_piece", "at offset 256 of a piece of the scratch, which has 256 bytes"),
        ("registers_limit_residency", "deadlock"),
        ("cluster_may_not_have_started", "may not have started"),
        ("cluster_does_not_sync", "with no cluster barrier"),
        ("cluster_exits_early", "missing cluster barrier"),
        ("bulk_store_not_awaited", "still being read by the bulk copy"),
        ("uses_tensor_cores", "lacks the instruction 'movmatrix.sync"),
    ],
)
def test_a_fault_is_reported_with_its_line(ptx, name, words):
    report = verify_faulty(ptx, name).stderr
    first = next(line for line in report.splitlines() if line.startswith(f"{name}: crashed: "))
    assert words in first and re.search(rf"{marked_line(name)}\b", first)
    assert "--backend ptx --arch sm_90" in report


def test_a_volatile_write_without_a_fence_is_seen_late(ptx):
    name = "volatile_data_without_fence"
    report = verify_faulty(ptx, name).stderr
    assert f"{name}: wrong: " in report
    assert re.search(rf"a fence may be missing after the write at \S*{marked_line(name)}\b", report)


@pytest.mark.parametrize(
    ("name", "more", "words"),
    [
        ("uses_graphs", "", "the ptx backend lacks cudaGraphCreate"),
        ("uses_default_stream", "", "on another stream"),
        ("copies_on_default_stream", "", "without waiting for that, a memcpy reads it"),
        ("never_joins", "", "rank_keys runs on another stream, and the given stream does not wait for it"),
        ("cluster_does_not_divide_grid", "", "a cluster of 2 x 1 x 1 must divide the grid"),
        ("forgets_to_opt_in", "", "sm_90 refuses the launch of rank_keys at faults.cu:"),
        ("grid_is_too_high", "", "a grid of 1 x 65536 x 1 blocks is out of range"),
        ("too_many_registers", "", "its registers allow"),
        ("needs_100_kb", "--arch sm_120", "sm_120 has 99 KB of shared memory for a block"),
        ("right_message", "--arch sm_86", "it was built for sm_90"),
    ],
)
def test_a_call_that_cannot_be_served_says_why(ptx, name, more, words):
    assert words in verify_faulty(ptx, name, more).stderr


@pytest.mark.parametrize(
    "name",
    [
        "right_message",
        "volatile_data_with_fence",
        "right_dependent_launch",
        "right_early_exit",
        "right_chain",
        "right_partial_syncs",
        "needs_100_kb",
    ],
)
def test_the_right_forms_of_those_faults_pass(ptx, name):
    assert "8 verified, 0 failed" in verify_faulty(ptx, name, "--seed 1..8", status=0).stdout


@pytest.mark.parametrize("backend", ["ptx", "gpu"])
def test_clusters_bulk_copies_and_streams_work_as_on_hopper(request, backend):
    program = request.getfixturevalue(backend)
    plugin = SAMPLE / "hopper.so" if backend == "ptx" else BUILD / "hopper.cuda.so"
    if not plugin.exists():
        pytest.skip("needs Hopper or later")
    names = re.findall(r"^PLAIN_VARIANT\((\w+)\)", (ROOT / "tests/ptx/hopper.cu").read_text(), re.M)
    done = program(f"verify --variant {','.join(names)} --n 1,33,256 --seed 1..3 --load", plugin)
    assert f"{9 * len(names)} verified, 0 failed" in done.stdout


def test_a_race_is_reported_once_and_the_output_is_still_judged(ptx):
    verify = f"verify --variant races_and_is_wrong_later --load {SAMPLE / 'faults.so'}"
    report = ptx(f"{verify} --n 40,50,60,150", status=1).stderr
    assert report.count("crashed: race") == 1 and "the output was right" in report
    assert "wrong: the keys first differ" in report
    assert "wrong: the keys first differ" in ptx(f"{verify} --effort 0.05", status=1).stderr


def test_an_allowed_race_is_reported_and_fails_nothing(ptx):
    place = marked_line("missing_barrier")
    done = verify_faulty(ptx, "missing_barrier", f"--seed 1..3 --allow tests/ptx/{place} --json v.json", 0)
    assert done.stderr.count("allowed: race on shared memory") == 1
    assert place in str(json.loads((ptx.folder / "v.json").read_text())["variants"][0]["unchecked"])
    assert f"--allow {place[:-1]}" in verify_faulty(ptx, "missing_barrier", f"--allow {place[:-1]}").stderr
    assert "expected FILE:LINE" in verify_faulty(ptx, "missing_barrier", "--allow faults.cu", 2).stderr


def test_a_suite_names_the_cases_that_are_too_slow_and_goes_on(ptx):
    done = ptx("verify --variant right_but_slow --quick --load", SAMPLE / "faults.so")
    assert "right_but_slow: left out: the 1048576 blocks of count_to_n would take too long" in done.stderr
    assert re.search(r"\d\d verified, 0 failed.*\n[1-9] left out", done.stdout)
    patient = ptx(
        "verify --variant right_but_slow --quick --timeout 1 --load", SAMPLE / "faults.so", status=1
    )
    assert "right_but_slow: timeout" in patient.stderr and "left out" not in patient.stdout


@pytest.mark.usefixtures("ptx")
def test_each_instruction_form_gives_the_answers_of_an_h100():
    answers = subprocess.run([SAMPLE / "forms"], capture_output=True, text=True, check=True).stdout
    assert answers.splitlines() == (ROOT / "tests/ptx/forms_h100.txt").read_text().splitlines()


@pytest.mark.parametrize("name", ["warp_merge_skip", "partition_two_pass", "partition_resident"])
def test_a_sample_of_the_variants_conforms(ptx, name):
    assert re.search(r"\d\d verified, 0 failed", ptx(f"verify --variant {name} --quick").stdout)


def test_cub_makes_the_comparisons_that_it_made_on_an_h100(ptx):
    recorded = {
        row["n"]: row["comparisons"]
        for row in read_rows(ROOT / "paper/data/comparison_counts")
        if row["variant"] == "cub_merge_sort" and row["sweep"] == "counts"
    }
    ptx("run --variant cub_merge_sort --key i32 --n 2,40,1000 --out out")
    description = json.loads((ptx.folder / "out/run.json").read_text())
    assert re.fullmatch(r"[0-9a-f]{16}", description["cub_digest"]) and description["gpu"] is None
    rows = read_rows(ptx.folder / "out")
    assert [row["time_us"] for row in rows] == [""] * 3
    if description["cub"] == "3.0.1":
        assert [row["comparisons"] for row in rows] == [recorded[n] for n in ("2", "40", "1000")]


def test_interleaved_pairs_stay_within_one_piece_of_scratch(ptx):
    assert "2 verified" in ptx("verify --variant radix_one_pass --key u32 --value index --n 107,5000").stdout


def test_the_race_that_cub_3_0_1_has_between_its_merge_kernels_is_found(ptx):
    ptx("run --variant cub_merge_sort --key i32 --n 2 --out out")
    has_race = json.loads((ptx.folder / "out/run.json").read_text())["cub"] == "3.0.1"
    done = ptx("verify --variant cub_merge_sort --key i32 --n 4353", status=int(has_race))
    assert ("a dependent launch that has not waited reads it" in done.stderr) == has_race


def test_a_profile_counts_what_can_be_worked_out_by_hand(ptx):
    done = ptx("profile --variant known_costs --n 8 --out out --load", SAMPLE / "faults.so")
    with (ptx.folder / "out/kernels.csv").open() as file:
        sort, fill, own = csv.DictReader(file)
    assert [row["kernel"] for row in (sort, fill, own)] == ["rank_keys", "memset", "known_costs_kernel"]
    counted = "blocks threads shared_bytes barriers atomics bank_conflicts sectors global_bytes spill_bytes"
    assert [int(own[column]) for column in counted.split()] == [2, 32, 4096, 2, 128, 62, 2 * (32 + 4), 512, 0]
    assert own["bank_conflicts_line"] == own["excess_sectors_line"] == marked_line("known_costs")
    assert int(own["registers"]) > 0 and fill["global_bytes"] == str(2**17)
    assert f"most bank conflicts: 62 at {marked_line('known_costs')}" in done.stdout
    assert (ptx.folder / "out/figures/kernels.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "axes",
    [
        "--op merge --variant merge_path_fused --key i16,f32 --value none,index --n 9,6001",
        "--variant segment_per_block --comparator plain,table --segments uniform:16,one_long --total 700",
        "--op top_k --variant radix_select,group_maxima --k 5 --segments uniform:256,mixed --total 5000",
    ],
)
def test_spoiled_input_keeps_the_kernels_in_bounds_and_is_reported(ptx, axes):
    """`verify` follows each valid case with a seeded, spoiled one."""
    assert re.search(r"[1-9]\d+ verified, 0 failed, 0 unsupported", ptx(f"verify {axes} --seed 1..6").stdout)


def test_ties_with_the_kth_key_cost_a_top_k_at_most_three_reads_of_its_groups(ptx):
    axes = "--op top_k --key f32 --order desc --n 131072 --k 2048 --dist normal,masked_logits,constant"
    ptx(f"profile --variant group_maxima {axes} --no-figures --out out")
    with (ptx.folder / "out/kernels.csv").open() as file:
        normal, *tied = (int(row["sectors"]) for row in csv.DictReader(file) if "select" in row["kernel"])
    assert len(tied) == 2 and max(tied) < 3 * normal


@pytest.mark.slow
def test_outside_the_checkout_a_comparison_tells_whether_the_machine_code_changed(ptx, prefix):
    source = (ROOT / "templates/sort.cu").read_text().replace("new_variant", "mine")
    for name, text in [
        ("a", source),
        ("b", "\n" + source),
        ("c", source.replace("THREADS = 128", "THREADS = 64")),
    ]:
        (ptx.folder / f"{name}.cu").write_text(text)
        outside(prefix, ptx.folder, "NVCCFLAGS=-w", f"{name}.ptx.so")
        ptx(f"run --load {name}.ptx.so --variant mine --n 8 --out {name}")
    assert "| unchanged |" in ptx("compare a b --markdown").stdout
    assert re.search(
        r"changed in 1 of 1 kernels: registers \d+ to \d+, spills 0 to 0", ptx("compare a c").stdout
    )
    assert "use --backend ptx" in Sortlab(BUILD, "emu", ptx.folder)("list --load a.ptx.so", status=2).stderr


@pytest.mark.slow
def test_the_walkthroughs_bank_conflict_is_found_and_mended(ptx, prefix):
    source = (ROOT / "templates/sort.cu").read_text().replace("new_variant", "mine")
    planted = re.sub(
        r"ranks\[([iab])\]", r"ranks[4 * \1]", source.replace("[LONGEST_ROW]", "[4 * LONGEST_ROW]")
    )
    reports = {}
    for name, text in [("planted", planted), ("mended", source)]:
        (ptx.folder / f"{name}.cu").write_text(text)
        outside(prefix, ptx.folder, f"{name}.ptx.so")
        reports[name] = ptx(f"profile --load {name}.ptx.so --variant mine --n 128 --out {name}").stdout
    assert re.search(r"most bank conflicts: \d+ at planted.cu:", reports["planted"])
    assert "most bank conflicts" not in reports["mended"]


@pytest.mark.slow
@pytest.mark.usefixtures("ptx")
def test_a_file_that_only_nvcc_compiles_leaves_the_emulator_and_is_verified_on_ptx(tmp_path):
    shell("cp", "-r", "Makefile", "mk", "algos", "ref", "harness", "templates", tmp_path, cwd=ROOT)
    for module in [*tmp_path.glob("algos/*/**/*.cu")]:
        module.unlink()
    shell("make", "new-variant", "NAME=mine", "OP=sort", cwd=tmp_path)
    mine = tmp_path / "algos/sort/mine.cu"
    ordinary = re.sub(r"SHARED\((.*)\[(\w+)\], ranks\)", r"__shared__ \1 ranks[\2]", mine.read_text())
    mine.write_text(ordinary)
    make = ["make", "OPTIMIZE=-O0", "SHARED_KERNELS=", "GPU_ARCH="]
    assert "only nvcc can compile algos/sort/mine.cu" in shell(*make, cwd=tmp_path, BACKEND="auto")
    report = shell("env", "-u", "BACKEND", *make, "verify", "VARIANT=mine", "QUICK=1", cwd=tmp_path)
    assert "backend: ptx" in report and " 0 failed" in report
    mine.write_text(ordinary.replace("place += ", "plaice += "))
    assert "plaice" in shell(*make, cwd=tmp_path, status=2, BACKEND="auto")


@pytest.mark.slow
def test_the_header_serves_files_for_two_gpus_in_one_program(ptx):
    found = shell("make", "--eval", "nvcc: ; @echo $(NVCC)", "nvcc", cwd=ROOT).strip()
    nvcc = [found, "-std=c++17", "-Xfatbin=-compress=false", f"-I{ROOT}/algos", "-c"]
    source, sample = ROOT / "tests/ptx/mixed_architectures.cu", ptx.program.parent
    shell(*nvcc, "-arch=compute_75", "-DSORT=turing", "-o", "75.o", source, cwd=ptx.folder)
    shell(
        *nvcc,
        "-arch=compute_90",
        "-DSORT=hopper",
        "-DOTHER_SORT=turing",
        "-o",
        "90.o",
        source,
        cwd=ptx.folder,
    )
    for objects in (["75.o", "90.o"], ["90.o", "75.o"]):
        shell("g++", *objects, f"-L{sample}", "-lsortlab_ptx", f"-Wl,-rpath,{sample}", cwd=ptx.folder)
        shell("./a.out", cwd=ptx.folder)
