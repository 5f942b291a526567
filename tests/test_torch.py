"""The package under PyTorch's transforms, tracers and compilers, against PyTorch's own operators."""

import pytest

torch = pytest.importorskip("torch")
jit_trace = torch.jit._trace.trace  # recent releases no longer export it
pytestmark = [pytest.mark.xdist_group("torch"), pytest.mark.filterwarnings("ignore::DeprecationWarning")]


class Cases:
    """Functions of a vector of 12 keys, each in sortlab's form and in PyTorch's."""

    def __init__(self, package, device):
        self.device, self.options = device, {"backend": "emu" if device == "cpu" else None}
        o, mask = self.options, torch.arange(12, device=device) % 3 == 0
        offsets = torch.tensor([1, 4, 4, 11], dtype=torch.int32, device=device)
        self.offsets, self.mask = offsets, mask
        self.pairs = {
            "rows": (lambda x: package.sort(x.reshape(3, 4), **o)[0], lambda x: x.reshape(3, 4).sort()[0]),
            "columns": (
                lambda x: package.sort(x.reshape(3, 4).T, 0, True, **o)[0],
                lambda x: x.reshape(3, 4).T.sort(0, True)[0],
            ),
            "top_k": (
                lambda x: package.top_k(x.reshape(3, 4), 2, 0, **o)[0],
                lambda x: x.reshape(3, 4).topk(2, 0)[0],
            ),
            "segments": (
                lambda x: package.sort(x, offsets=offsets, **o)[0],
                lambda x: torch.cat([x[:1], x[1:4].sort()[0], x[4:11].sort()[0], x[11:]]),
            ),
            "segments_top_k": (
                lambda x: package.top_k(x, 4, offsets=offsets, **o)[0].flatten(),
                lambda x: torch.cat([x[1:4].topk(3)[0], x[:5] * 0, x[4:11].topk(4)[0]]),
            ),
            "keys": (lambda x: package.sort_keys(x, variant="rank_sort", **o), lambda x: x.sort().values),
            "pairs": (
                lambda x: package.sort_pairs(mask.int() + 2, x, end_bit=1, **o).values,
                lambda x: torch.cat([x[~mask], x[mask]]),
            ),
            "merge": (
                lambda x: package.merge(x[:5].sort()[0], x[5:].sort()[0], **o)[0],
                lambda x: x.sort()[0],
            ),
            "partition": (
                lambda x: torch.cat(package.partition(x, mask, **o)),
                lambda x: torch.cat([x[mask], x[~mask]]),
            ),
        }

    def keys(self, *shape, seed=1):
        return torch.randn(shape or 12, dtype=torch.float64, generator=torch.manual_seed(seed)).to(
            self.device
        )


@pytest.fixture(params=["cpu", "cuda"])
def cases(request, package):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    torch._dynamo.reset()
    return Cases(package, request.param)


def forward_tangent(f, x):
    forward = torch.autograd.forward_ad
    with forward.dual_level():
        return forward.unpack_dual(
            f(forward.make_dual(x, x.cos())).sum() + f(forward.make_dual(x, x.sin()))
        ).tangent


def gradient(f, x):
    return torch.autograd.grad(f(x.requires_grad_()).cumsum(0).square().sum(), x)[0]


def traced(f, x):
    return jit_trace(f, -x.detach())


def captured(f, x, **options):
    return torch.fx.experimental.proxy_tensor.make_fx(f, **options)(-x.detach())


def exported(f, x):
    return torch.export.export(
        type("Module", (torch.nn.Module,), {"forward": lambda _, x: f(x)})(), (-x,)
    ).module()


def compiled(f):
    return torch.compile(f, fullgraph=True, backend="aot_eager")


USES = {
    "eager": lambda f, x: f(x),
    "backward": gradient,
    "forward": forward_tangent,
    "jacrev": lambda f, x: torch.func.jacrev(f)(x),
    "jacfwd": lambda f, x: torch.func.jacfwd(f)(x),
    "hessian": lambda f, x: torch.func.hessian(lambda x: f(x).cumsum(0).square().sum())(x),
    "vmap": lambda f, x: torch.vmap(f, in_dims=1)(torch.stack([x, -x, x.cos()], 1)),
    "vmap_of_grad": lambda f, x: torch.vmap(torch.func.grad(lambda x: f(x).cumsum(0).square().sum()))(
        torch.stack([x, -x])
    ),
    "functionalize": lambda f, x: torch.func.functionalize(f)(x),
    "trace": lambda f, x: traced(f, x)(x),
    "gradient_of_trace": lambda f, x: gradient(traced(f, x), x),
    "make_fx": lambda f, x: captured(f, x)(x),
    "make_fx_before_dispatch": lambda f, x: captured(f, x, pre_dispatch=True)(x),
    "gradient_of_make_fx": lambda f, x: gradient(captured(f, x), x),
    "export": lambda f, x: exported(f, x)(x),
    "compile": lambda f, x: compiled(f)(x),
    "gradient_of_compile": lambda f, x: gradient(compiled(f), x),
}


@pytest.mark.parametrize("use", USES)
def test_every_use_agrees_with_pytorch(cases, use):
    for name, (ours, theirs) in cases.pairs.items():
        plain = USES[{"trace": "eager", "export": "eager", "compile": "eager"}.get(use, use)]
        plain = gradient if use.startswith("gradient_of") else plain
        torch.testing.assert_close(USES[use](ours, cases.keys()), plain(theirs, cases.keys()), msg=name)


def test_sizes_stay_symbolic(cases, package):
    def quarter(x):
        return package.top_k(x, x.shape[0] // 4, **cases.options)[0]

    def best_positive(x):
        return package.top_k(x[x > 0], 2, **cases.options)[0]

    def halves(x):
        return package.partition(x, x > 0, **cases.options)[0]

    graphs = []
    counted = torch.compile(quarter, fullgraph=True, dynamic=True, backend=lambda g, _: graphs.append(g) or g)
    module = type("Module", (torch.nn.Module,), {"forward": lambda _, x: quarter(x)})()
    program = torch.export.export(module, (cases.keys(24),), dynamic_shapes=[{0: torch.export.Dim.DYNAMIC}])
    split = jit_trace(halves, cases.keys(24))
    with pytest.raises(TypeError, match="would record k as a constant"):
        jit_trace(quarter, cases.keys(24))
    for x in (cases.keys(n) for n in (16, 40, 100)):
        for function in (counted, program.module()):
            assert torch.equal(function(x), x.topk(len(x) // 4)[0])
        assert torch.equal(compiled(best_positive)(x), x.topk(2)[0])
        assert torch.equal(split(x), x[x > 0]) and torch.equal(compiled(halves)(x), x[x > 0])
    assert len(graphs) == 1


@pytest.mark.parametrize("needs_gradient", [False, True])
def test_opcheck(cases, needs_gradient):
    from sortlab import torch_ops  # noqa: F401

    x, ops = cases.keys().requires_grad_(needs_gradient), torch.ops.sortlab
    sides = [cases.keys(n).sort()[0].requires_grad_(needs_gradient) for n in (5, 7)]
    for operator, arguments in [
        (ops.sort, (cases.keys(4, 3).T.requires_grad_(needs_gradient), False, None)),
        (ops.sort, (x, True, cases.offsets)),
        (ops.top_k, (x, 5, True, None)),
        (ops.top_k, (x, 4, True, cases.offsets)),
        (ops.sort_pairs, (x, x.detach().half(), True, cases.offsets, 0, None, False, "auto")),
        (ops.merge, (*sides, False)),
        (ops.partition, (x, cases.mask)),
    ]:
        assert set(torch.library.opcheck(operator, arguments).values()) == {"SUCCESS"}


@pytest.mark.parametrize("is_fake", [False, True])
def test_the_operators_check_their_arguments(cases, is_fake):
    from sortlab import torch_ops  # noqa: F401

    x, ops = cases.keys(), torch.ops.sortlab
    bad = [
        (ops.sort, (x[0], False, None), "is a scalar"),
        (ops.sort, (x, False, x), "int32 or int64"),
        (ops.sort, (x * 1j, False, None), "no keys of type complex128"),
        (ops.top_k, (x, -1, False, None), "k must be"),
        (ops.merge, (x, x.float(), False), "left is float64 but right is float32"),
        (ops.partition, (x, cases.mask[1:]), "mask has the shape"),
        (ops.sort, (x, False, cases.offsets.to("meta" if cases.device == "cpu" else "cpu")), "on one device"),
    ]
    for operator, arguments, words in bad:
        with pytest.raises((TypeError, ValueError), match=words):
            if is_fake:
                torch.fx.experimental.proxy_tensor.make_fx(lambda *a, f=operator: f(*a), tracing_mode="fake")(
                    *arguments
                )
            else:
                operator(*arguments)


def test_what_is_not_supported_raises(cases, package):
    x = cases.keys()
    with pytest.raises(TypeError, match="masked, sparse or nested"):
        package.sort(x.to_sparse(), **cases.options)
    with pytest.raises(ValueError, match="cannot map over the mask"):
        torch.vmap(lambda row: package.partition(row, row > 0, **cases.options))(x.reshape(3, 4))


def test_results_have_the_strides_of_pytorchs(cases, package):
    whole = cases.keys(4, 5, 6)
    for x in (whole, whole.permute(2, 0, 1), whole[:, ::2], whole.mT[1:], whole[0, 0, ::2], whole.bfloat16()):
        for dim in range(x.ndim):
            for ours, theirs in [
                *zip(package.sort(x, dim, **cases.options), x.sort(dim=dim, stable=True)),
                (package.top_k(x, 2, dim, **cases.options)[0], x.topk(2, dim)[0]),
            ]:
                assert torch.equal(ours, theirs) and ours.stride() == theirs.stride()


def test_empty_tensors_given_as_out_are_resized(cases, package):
    x = cases.keys(3, 4)
    out = x.new_empty(0), x.new_empty(0, dtype=torch.int64)
    package.top_k(x, 2, out=out, **cases.options)
    assert all(map(torch.equal, out, x.topk(2)))


def test_a_plain_call_avoids_the_dispatcher(cases):
    from sortlab.dispatch import torch_must_see

    assert not torch_must_see(torch, (cases.keys(),))
    with torch.inference_mode():
        assert not torch_must_see(torch, (cases.keys(),))
