"""Order-by, from CSV files and from Python, against Python's own stable sort."""

import csv
import io
import random

import numpy as np
import pytest

from conftest import read_rows

TERMS = "city,price:desc:nulls_first,id:desc"


def expected_order(columns, descending, nulls_first):
    """A null is None."""
    order = list(range(len(columns[0])))
    for cells, down, first in reversed(list(zip(columns, descending, nulls_first))):
        nulls = [row for row in order if cells[row] is None]
        others = sorted((row for row in order if cells[row] is not None), key=cells.__getitem__, reverse=down)
        order = nulls + others if first else others + nulls
    return order


def sample_table(n):
    draw = random.Random(n)
    cities = [
        None,
        "Oslo",
        "Oslo ",
        " Oslo",
        "oslo",
        "Zürich",
        'a "b", c',
        "two\nlines",
        "12",
        "NA",
        "x" * 99,
    ]
    return [
        [draw.choice(cities) for _ in range(n)],
        [draw.choice([None, -1.5, 2, 10, 1e9]) for _ in range(n)],
        [2**63 + draw.randrange(3) for _ in range(n)],
    ]


def as_text(columns, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows([("city", "price", "id"), *zip(*columns)])
    return file.getvalue()


def applied(sortlab, text, terms, *more, status=0):
    (sortlab.folder / "t.csv").write_bytes(text.encode())
    out = sortlab.fresh_folder()
    done = sortlab("apply --op order_by --input t.csv --out", out, "--order-by", terms, *more, status=status)
    return done.stderr if status else np.load(out / "values.npy").tolist()


@pytest.mark.parametrize(
    ("front", "dialect"),
    [
        ("", {"lineterminator": "\n"}),
        ("\ufeff", {"quoting": csv.QUOTE_ALL}),
        ("Prices by city\n\n", {"delimiter": ";"}),
        ("Prices\t\t\n", {"delimiter": "\t"}),
    ],
)
def test_apply_orders_a_file_however_it_was_saved(either, front, dialect):
    city, price, ids = columns = sample_table(300)
    encoded = [name and name.encode() for name in city]
    order = expected_order([encoded, price, ids], [False, True, True], [False, True, False])
    assert applied(either, front + as_text(columns, **dialect), TERMS) == order


@pytest.mark.parametrize(
    ("text", "terms", "order"),
    [
        ("a\n10\n\n9\n\n", "a", [2, 0, 1]),
        ("a\n10\n\n9\n", "a:string:nulls_first", [1, 0, 2]),
        ("a,b\n", "b", []),
        ("Sales\ncity;sales\nRome;10\nBern;9\n", "sales", [1, 0]),
        ("a,b\n,\n1,\n", "b,a", [1, 0]),
        ("t:0,A,a\n2,1,2\n1,2,1\n", "t:0", [1, 0]),
        ("t:0,A,a\n2,1,2\n1,2,1\n", "A", [0, 1]),
        ("d\n2024-02-01\n2023-12-31\n", "d", [1, 0]),
        ("s\na\0b\na\0\na\n", "s", [2, 1, 0]),
        ("x\nnan\ninf\n0.0\n-0.0\n", "x", [2, 3, 1, 0]),
        pytest.param("s\n" + "b" * 2**21 + "\nb\nc\n", "s", [1, 0, 2], id="long"),
    ],
)
def test_cells_mean_what_the_manual_says(sortlab, text, terms, order):
    assert applied(sortlab, text, terms) == order


@pytest.mark.parametrize(
    ("text", "terms", "words"),
    [
        ("a,b\n1,2\n", "c", "no column 'c'; the line has 'a', 'b'"),
        ("a,b\nc,2\n", "c", "no column 'c'; the line has 'a', 'b'"),
        ("a,b\n1,2\n", "a:down", "After a colon"),
        ("a,b\n1,2\n3\n", "a", "t.csv:3: the line has 1 cells"),
        ("a,a\n1,2\n", "a", "two columns are named"),
        ("a;b\n1,5;2\n10,5;3\n", "a", "'1,5' is none"),
        ("a\n1\nNA\n", "a", "t.csv:3: column 'a' looks like numbers"),
        ("a\n0.5\n9007199254740993\n", "a", "would round"),
        ("a\n1\n2\nabout 3\n", "a", "t.csv:4: column 'a' looks like numbers"),
        ("a,b\nx,1\nTotal,1\n", "b", "looks like a total"),
        ("a\n300\n", "a:u8", "does not fit the type u8"),
        ('a,b\n1,"2\n3,4\n', "a", "a quote is left open"),
        ('a,b\n"x,1\ny,2\n"z,3\n', "a", "t.csv:2: a quote is left open, or closed"),
        ("a;b\n1,5E+03;1\n€-9;2\n1\u202f000;3\n", "a", "looks like numbers"),
        ("3,1\n2,2\n", "2", "--header"),
        ("a\n1\n", ",".join("a" * 17), "limit of 16 columns"),
        ("", "a", "is empty"),
    ],
)
def test_a_file_that_could_be_misread_is_refused(sortlab, text, terms, words):
    assert words in applied(sortlab, text, terms, status=2)


def test_a_sweep_takes_the_first_rows_of_a_file_and_records_its_columns(sortlab):
    (sortlab.folder / "t.csv").write_bytes(as_text(sample_table(100)).encode())
    sortlab(f"run --input t.csv --order-by {TERMS} --variant auto --n 7,100 --out run")
    rows = read_rows(sortlab.folder / "run")
    assert [(row["op"], row["n"], row["status"], row["input_column"]) for row in rows] == [
        ("order_by", n, "ok", TERMS) for n in ("7", "100")
    ]


def test_a_long_string_or_a_common_prefix_takes_no_round_for_each_word(fast):
    rows = fast.rows(
        "--op order_by --variant auto --strings all --columns 1 --n 900 "
        "--text one_long:1000000,prefix:3000 --seed 1..2 --timeout 20"
    )
    assert [row["status"] for row in rows] == ["ok"] * 4


def test_long_strings_that_tie_are_ordered_by_their_last_bytes(fast):
    """Half of the seeds give the long string a twin."""
    rows = fast.rows(
        "--op order_by --variant auto --strings all --columns 1,2 --n 300 --text one_long:9000 --seed 1..8"
    )
    assert [row["status"] for row in rows] == ["ok"] * 16


def test_only_strings_make_it_wait(fast):
    rows = fast.rows("--op order_by --variant auto --n 50 --strings none,last")
    assert [row["habits"] for row in rows] == ["", "waits"]


@pytest.fixture(params=["numpy", "torch", "torch-gpu", "cupy-gpu"])
def library(request):
    """How to make an array, and the backend."""
    name, _, on_gpu = request.param.partition("-")
    if on_gpu:
        request.getfixturevalue("gpu")
    module = pytest.importorskip(name)
    place = {"device": "cuda"} if request.param == "torch-gpu" else {}
    return lambda x: module.asarray(x, **place), None if on_gpu else "emu"


@pytest.mark.parametrize("n", [0, 1, 2000])
def test_python_orders_strings_numbers_and_nulls(package, library, n):
    make, backend = library
    draw = np.random.default_rng(n)
    names = [b"common start" * draw.integers(3) + b"\0" * draw.integers(3) for _ in range(n)]
    prices, small = draw.integers(0, 4, n) / 2, draw.integers(-2, 2, 2 * n).astype("int8")
    has_name, has_price = draw.random(n) < 0.8, draw.random(n) < 0.5
    columns = [
        package.Column(
            make(np.frombuffer(bytearray(b"?" + b"".join(names)), "uint8")),
            make(np.packbits(has_name, bitorder="little")),
            make(np.cumsum([1, *map(len, names)])),
            descending=True,
        ),
        package.Column(make(prices), make(has_price), nulls_first=True),
        make(small)[::2],
    ]
    cells = [
        [x if has else None for x, has in zip(*pair)] for pair in ((names, has_name), (prices, has_price))
    ]
    cells.append(small[::2])
    found = package.order_by(columns, backend=backend)
    assert found.tolist() == expected_order(cells, [True, False, False], [False, True, False])
    found = package.order_by(columns, [False, True, True], True, backend=backend)
    assert found.tolist() == expected_order(cells, [False, True, True], [True] * 3)


def test_python_names_what_is_wrong_with_a_table(package):
    three, letters = np.arange(3), np.zeros(5, "uint8")
    for columns, error, words in [
        ([three, np.arange(4)], ValueError, r"columns\[1\] has 4 rows, but columns\[0\] has 3"),
        (
            [three, package.Column(letters, offsets=np.array([0, 3, 2, 5]))],
            ValueError,
            r"columns\[1\].offsets\[2\] is 2",
        ),
        ([package.Column(letters, offsets=np.array([0, 6]))], ValueError, "from 0 to 5"),
        ([package.Column(three, offsets=three)], TypeError, "bytes"),
        ([package.Column(np.arange(9), np.zeros(1, "uint8"))], ValueError, "has 9 rows"),
        ([package.Column(three, np.ones(3, "uint8"))], ValueError, "a byte for each row"),
        ([np.zeros((2, 2))], ValueError, "one dimension"),
        ([three] * 17, ValueError, "from 1 to 16"),
        (three, TypeError, "a list or a tuple"),
    ]:
        with pytest.raises(error, match=words):
            package.order_by(columns, backend="emu")


@pytest.mark.parametrize(("tied", "path"), [(128, "words"), (129, "words+comparator")])
def test_the_comparator_finishes_only_large_groups_that_outlast_many_rounds(sortlab, tied, path):
    draw = random.Random(tied)
    cells = ["a", "z", *("m" * 150 + str(draw.randrange(50)) for _ in range(tied))]
    draw.shuffle(cells)
    assert applied(sortlab, "\n".join(["s", *cells]), "s") == expected_order([cells], [False], [False])
    assert sortlab.rows("--op order_by --variant auto --input t.csv --order-by s")[0]["path"] == path
