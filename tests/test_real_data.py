"""Users' files as inputs, in every format."""

import csv
import hashlib
import io
import json
import shlex
import subprocess
import sys

import numpy as np
import pytest

from conftest import BUILD, Sortlab, read_rows, shell

BIG = [2**63 + 1, 2**53 + 1, 7, 2**64 - 1]
TABLE = "id,Key\n" + "".join(f"{i},{key}\n" for i, key in enumerate(BIG))


def npy_bytes(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def keys_in(sortlab, name, contents, options="", status=0):
    """The file's keys as the harness read them: a partition that selects everything keeps their order."""
    (sortlab.folder / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    out = sortlab.fresh_folder()
    done = sortlab(f"apply --op partition --select 100 --input {name} {options} --out", out, status=status)
    return done.stderr if status else np.load(out / "selected.npy")


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r"),
        TABLE.upper().replace(",", ";") + ";\n;\n",
        TABLE.replace(",", "\t").replace("\n", "\n\n").rstrip(),
        TABLE.replace(",", "  "),
        "Keys of the survey, by size, in bytes\n\n" + TABLE.replace(",", " , "),
        "Key,\n,\n" + TABLE,
        "".join('"a, ""b""","{}"\n'.format(line.split(",")[1]) for line in TABLE.splitlines()),
    ],
    ids=range(9),
)
def test_text_reads_the_same_however_it_was_saved(sortlab, text):
    for column in ("key", "2"):
        assert keys_in(sortlab, "keys.csv", text, f"--column {column}").tolist() == BIG


@pytest.mark.parametrize(
    ("text", "options", "dtype", "expected"),
    [
        ("3\n-9007199254740993\n+1", "", "i8", [3, -9007199254740993, 1]),
        ("A title, with words\nsize\n1.5\n-INF\n2e3\n", "", "f8", [1.5, -np.inf, 2000]),
        (",0\n0,5.5\n1,3.5\n", "--column 2", "f8", [5.5, 3.5]),
        (",0\n0,5.5\n1,3.5\n", "--column 0", "f8", [5.5, 3.5]),
        ("id,note,score\n1,a,5\n2,b;c,6\n", "--column score", "i8", [5, 6]),
        ("# a b c\n3 20 100\n1 10 200\n", "--column a", "i8", [3, 1]),
        ('# a,b\n# made by "savetxt\n3,20\n# gap\n1,10\n# end', "--column b", "i8", [20, 10]),
        ("#a b\n3 20\n#2 15\n1 10\n", "--column b --header yes", "i8", [20, 10]),
        ("# score\n3\n1\n", "--column score", "i8", [3, 1]),
        ("# seed 42\n3 20 100\n1 10 200\n", "--column 3", "i8", [100, 200]),
        ("# 3 columns follow\n3 20 100\n1 10 200\n", "--column 3", "i8", [100, 200]),
        ("tag,count\n#gpu,5\ncpu,4\n# a note\n#1,3\n", "--column count", "i8", [5, 4, 3]),
        ("#,name,score\n1,Ann,5\n2,Bo,4\n", "--column score", "i8", [5, 4]),
        ("0x20000000000001\n0X20000000000000\n-0xe\n", "", "i8", [2**53 + 1, 2**53, -14]),
        ("country,2019,2020\nfr,3,7\nde,1,5\n", "--column 3", "i8", [7, 5]),
        ("country,2019,2020\nfr,3,7\nde,1,5\n", "--column 2020", "i8", [7, 5]),
        ("uk,2019,2020\nfr,3,7\n", "--column 3 --header no", "i8", [2020, 7]),
        ("Ann,1990,2020\nBo,1985,2001\n", "--column 3", "i8", [2020, 2001]),
        ("Ann,2000\nBo,350\n", "--column 2", "i8", [2000, 350]),
        ("id,2019\n1,5\n", "--column 2 --header yes", "i8", [5]),
        ("0\n3.5\n1.5\n", "--header yes", "f8", [3.5, 1.5]),
        ("# from a Series\n0\n3.5\n", "--header yes", "f8", [3.5]),
        ("0\n3.5\n1.5\n", "", "f8", [0, 3.5, 1.5]),
        ("name,score\nx,2\na;b,3\na;b,1\n", "--column score", "i8", [2, 3, 1]),
        ('name,score\nx,2\n"a\nb",3\n', "--column score", "i8", [2, 3]),
        ("Station,12\nYear,2024\nday,low,high\n1,2,3\n", "--column high", "i8", [3]),
        ("Sales in 2024\nitem,price\ntea,3\n", "--column 2", "i8", [3]),
        ("4.980000000000000000e+02\n", "--key i32", "i4", [498]),
        ("0,1,2\n0.5,0.7,0.1\n", "--column 3 --header yes", "f8", [0.1]),
        ("0,1\n1,2\n", "--column 2 --header no", "i8", [1, 2]),
        ("a,b\ng1,30,5\ng2,10,7\n", "--column b", "i8", [5, 7]),
        ('"a" "b"\n"1" 30 5\n"2" 10 7\n', "--column a", "i8", [30, 10]),
        ("#CHROM\tPOS\nchr1\t5\n#NOTE: more\nchr2\t3\n", "--column POS", "i8", [5, 3]),
        ("1.0\n2e3\n", "", "f8", [1, 2000]),
        ("1\n255\n", "--key u8", "u1", [1, 255]),
        ("1.000000059604644775390626", "--key f32", "f4", [1 + 2**-23]),
    ],
)
def test_the_type_of_a_text_column(sortlab, text, options, dtype, expected):
    keys = keys_in(sortlab, "keys.txt", text, options)
    assert (keys.dtype, keys.tolist()) == (np.dtype(dtype), expected)


@pytest.mark.parametrize(
    ("name", "contents", "options", "message"),
    [
        ("a.csv", TABLE, "", "choose one with --column, by name or by number (it has 'id', 'Key')"),
        ("a.csv", TABLE, "--column size", "has no column 'size'"),
        ("a.csv", "k,K\n1,2\n", "--column k", "2 columns are named 'k'"),
        (
            "a.csv",
            "a;b\n1;2,5\n",
            "--column b",
            "a.csv:2: '2,5' is not a number: a comma could mark decimals",
        ),
        ("a.csv", "size\n1,5\n2,5\n", "--column 1", "a.csv:2: '1,5' is not a number"),
        ("a.csv", "1;2\t3\n", "--column 1", "both tabs and semicolons"),
        ("a.csv", "a,b\n1,\n2,3\n", "--column 2", "a.csv:2: column 2 is empty"),
        ("a.csv", "a,b\n1,2,3\n2,3\n", "--column b", "a.csv:2: the line has 3 cells"),
        ("a.txt", "1O\n2\n", "", "a.txt:1: '1O' is not a number"),
        ("a.txt", "1\ntotal\n", "", "a.txt:2: 'total' is not a number"),
        ("a.txt", "0.5\n9007199254740993\n", "", "a.txt:2: f64 would round this integer"),
        ("a.txt", "-1\n18446744073709551615\n", "", "f64 would round"),
        ("a.csv", "score\nNA\n3\n", "", "a.csv:2: 'NA' is not a number"),
        ("a.csv", "score\n\u22125\n3\n", "", "a.csv:2: '\u22125' is not a number"),
        ("a.csv", "name,score\nBob,\nCy,3\n", "--column 2", "a.csv:2: column 2 is empty"),
        ("a.csv", "name,score\nAnn,\nscore,\nBo,7\n", "--column score", "a.csv:2: column 2 is empty"),
        ("a.csv", 'score\n1\n""\n2\n', "", "a.csv:3: column 1 is empty"),
        ("a.csv", "name,score\nAnn,1\nTotal,1\n", "--column score", "looks like a total"),
        ("a.csv", "price\n1,5\n2,25\n", "", "a comma could mark decimals"),
        ("a.csv", "score,w\n3.5,1\n,\n1.5,2\n", "--column score", "a.csv:3: column 1 is empty"),
        ("a.csv", "score\n1\n#N/A\n2\n", "", "a.csv:3: '#N/A' is not a number"),
        ("a.csv", "Preis\n30\n#NV\n10\n", "", "a.csv:3: '#NV' is not a number"),
        ("a.csv", "precio\n#\u00a1VALOR!\n10\n", "", "a.csv:2: '#\u00a1VALOR!' is not a number"),
        ("a.csv", "0,1,2\n0.5,0.7,0.1\n0.3,0.2,0.9\n", "--column 2", "--header yes or --header no"),
        ("a.csv", "2019,2020\n5,7\n", "--column 2", "--header yes or --header no"),
        (
            "a.csv",
            "name;score\nA;3,5\nB;1,25\nC;7,5\nD;42\n",
            "--column score",
            "a.csv:2: '3,5' is not a number: a comma",
        ),
        (
            "a.dat",
            "%%MatrixMarket matrix\n9 9 1\n1 1 7\n",
            "--format text --column 3",
            "is a Matrix Market file",
        ),
        ("a.txt", "2\n1\n", "--shuffle", "--shuffle applies to sweeps"),
        ("a.csv", "id,2019\n1,5\n", "--column 2", "--header yes or --header no"),
        ("a.csv", "score\n1\n", "--header no", "a.csv:1: 'score' is not a number"),
        ("a.csv", "Ann,1\nBo,oops\nCy,3\n", "--column 2", "a.csv:2: 'oops' is not a number"),
        ("a.csv", "name,score\nAnn,1\nTotal,1\n,\n\n", "--column score", "looks like a total"),
        ("a.txt", "4.5\n", "--key i32", "does not fit the type i32"),
        ("a.raw", bytes(8), "--key u32 --header yes", "--header applies to text files"),
        ("a.npz", bytes(8), "", "is a zip archive of NumPy arrays"),
        ("a.parquet", bytes(8), "--format raw --key u32", "pyarrow.parquet.read_table"),
        ("a.pt", bytes(8), "", "is a PyTorch file"),
        ("a.safetensors", bytes(8), "", "safetensors.torch.load_file"),
        ("a.csv.gz", bytes(8), "", "gunzip"),
        ("a.npy", npy_bytes(np.zeros(2, "i4,f4")), "", "is a structured array"),
        ("a.npy", npy_bytes(np.zeros(2, np.longdouble)), "", "holds long doubles"),
        ("a_uint64", (2).to_bytes(8, "little") + bytes(8), "", "that many u64 keys"),
        ("a.txt", "256\n", "--key u8", "does not fit the type u8"),
        ("a.txt", "1e39\n", "--key f32", "does not fit the type f32"),
        ("a.txt", "1\n2\n".encode("utf-16"), "", "UTF-16"),
        ("a.txt", "\n \n", "", "holds no numbers"),
        ("a.bin", bytes(8), "", "give --format"),
        ("a.bin", bytes(8), "--format raw", "state the type"),
        ("a.bin", bytes(7), "--format raw --key u32", "no whole number of u32 keys"),
        ("a.sosd", (2**40).to_bytes(8, "little") + bytes(8), "", "not an SOSD file"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(sortlab, name, contents, options, message):
    assert message in keys_in(sortlab, name, contents, options, status=2)


def test_raw_and_sosd_files(sortlab):
    keys = np.arange(100, dtype="u8") * 2**56
    assert np.array_equal(
        keys_in(sortlab, "a.bin", keys.tobytes(), "--format raw --key i32"), keys.view("i4")
    )
    for name, narrowed in [("books_100_uint64", keys), ("a.sosd", np.arange(100, dtype="u4"))]:
        contents = (100).to_bytes(8, "little") + narrowed.tobytes()
        assert np.array_equal(keys_in(sortlab, name, contents), narrowed)


@pytest.mark.parametrize("order", ["C", "F"])
def test_rows_lie_along_the_last_of_any_dimensions(sortlab, order):
    keys = np.asarray(np.random.default_rng(1).permutation(120).reshape(2, 3, 4, 5), order=order)
    np.save(sortlab.folder / "a.npy", keys)
    sortlab("apply --input a.npy --out all")
    sortlab("apply --input a.npy --op top_k --k 2 --out best")
    assert np.array_equal(np.load(sortlab.folder / "all/values.npy"), keys.argsort())
    assert np.array_equal(np.load(sortlab.folder / "best/keys.npy"), np.sort(keys)[..., :2])


def test_a_column_is_one_vector(sortlab):
    np.save(sortlab.folder / "a.npy", [[3], [1], [2]])
    assert "has the shape (3, 1)" in sortlab("apply --input a.npy --out out").stderr
    assert np.load(sortlab.folder / "out/keys.npy").tolist() == [1, 2, 3]


def test_the_advice_for_a_pytorch_file_works_on_bf16(sortlab):
    torch = pytest.importorskip("torch")
    torch.save(torch.tensor([2.5, -1], dtype=torch.bfloat16, requires_grad=True), sortlab.folder / "a.pt")
    advice = sortlab("apply --input a.pt --out out", status=2).stderr.partition("first, by ")[2]
    shell(sys.executable, "-c", f"import numpy, torch; FILE = 'a.pt'; {advice}", cwd=sortlab.folder)
    assert np.load(sortlab.folder / "keys.npy").tolist() == [2.5, -1]


def test_a_saved_experiment_finds_its_files_again(sortlab):
    (sortlab.folder / "plans").mkdir()
    np.save(sortlab.folder / "flat.npy", np.arange(9))
    np.save(sortlab.folder / "plans/ends.npy", [0, 4, 9])
    (sortlab.folder / "plans/a.ini").write_text(
        "[s]\nvariant = auto\ninput = ../flat.npy # mine\noffsets=ends.npy\n"
    )
    sortlab("experiment plans/a.ini --no-figures --out deep/first")
    sortlab("experiment deep/first/experiment.ini --no-figures --out again")
    assert read_rows(sortlab.folder / "again") == read_rows(sortlab.folder / "deep/first")


@pytest.mark.parametrize("count", [0, 55, 56, 64, 1000])
def test_a_run_records_the_hash_and_keeps_the_name_as_text(sortlab, count):
    path = sortlab.folder / '=cmd,"x".raw'
    path.write_bytes(bytes(range(250)) * (count // 250) + bytes(count % 250))
    sortlab("run --variant auto --key u8 --out out --input", path)
    (row,) = read_rows(sortlab.folder / "out")
    assert (row["input"], row["dist"], row["n"]) == ("'" + path.name, "file", str(count))
    assert row["input_sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert shlex.split(json.loads((sortlab.folder / "out/run.json").read_text())["command"])[-1] == path.name


def test_a_sweep_takes_rows_prefixes_and_sides_from_files(either):
    np.save(either.folder / "rows.npy", np.arange(60, dtype=">f4").reshape(6, 10))
    np.save(either.folder / "few.npy", np.arange(20, dtype="f4"))

    def shapes(options):
        return [
            (row["key"], row["rows"], row["n"])
            for row in either.rows(f"--variant auto --input rows.npy {options}")
        ]

    assert shapes("") == [("f32", "6", "10")]
    assert shapes("--n 8,60,61 --shuffle") == [("f32", "1", "8"), ("f32", "1", "60")]
    assert shapes("--op merge --input few.npy") == [("f32", "1", "80")]
    assert shapes("--op partition") == [("f32", "1", "60")]
    for options, message in [
        ("--n 61", "more than the input file holds"),
        ("--dist zipf", "with --input"),
        ("--key u32", "disagrees"),
    ]:
        assert message in either(f"run --variant auto --input rows.npy {options}", status=2).stderr


def test_the_files_own_keys_are_what_is_sorted(sortlab):
    np.save(sortlab.folder / "ties.npy", np.array([5, 9, 5], "u4"))
    wrong = Sortlab(BUILD / "wrong", "emu", sortlab.folder)
    report = wrong("verify --variant unstable --value index --input ties.npy", status=1).stderr
    assert "input keys: 5, 9, 5" in report
    replay = shlex.split(report.split("replay: ")[1].splitlines()[0])
    assert subprocess.run(replay, cwd=sortlab.folder, capture_output=True, check=False).returncode == 1


def test_an_experiment_finds_files_beside_itself_and_notices_a_change(sortlab):
    (sortlab.folder / "study").mkdir()
    (sortlab.folder / "study/keys.csv").write_text(TABLE)
    (sortlab.folder / "study/mine.ini").write_text(
        "[real]\nvariant = rank_sort\ninput = keys.csv\ncolumn = key\nshuffle = yes\n"
        "[made]\nvariant = rank_sort\nn = 2, 9\n"
        "[figure f]\nx = n\ny = comparisons\nvariant = rank_sort\n"
    )
    sortlab("experiment study/mine.ini --variant bitonic --out out")
    with (sortlab.folder / "out/figures/f.csv").open() as file:
        drawn = {(row["variant"], row["n"]) for row in csv.DictReader(file)}
    assert drawn == {(variant, n) for variant in ("rank_sort", "bitonic") for n in "249"}
    sortlab("experiment study/mine.ini --input study/keys.csv --column id --no-figures --out ids")
    assert [(row["key"], row["n"]) for row in read_rows(sortlab.folder / "ids")] == [
        ("i64", "4"),
        ("i64", "2"),
    ]
    (sortlab.folder / "study/keys.csv").write_text(TABLE.replace(",7", ",8"))
    assert (
        "input file"
        in sortlab("experiment study/mine.ini --variant bitonic --resume --out out", status=2).stderr
    )


def test_two_columns_of_one_file_are_different_inputs(sortlab):
    (sortlab.folder / "two.csv").write_text("a,b\n1,2\n2,1\n")
    for name in "ab":
        sortlab(f"run --variant warp_merge --input two.csv --column {name} --out {name}")
    assert "in common" in sortlab("compare a b", status=2).stderr
    sortlab("run --variant warp_merge --input two.csv --column b --out a --resume", status=2)
