"""The kinds of model: how each is stored in a model file and shown. `training/fitting.py` fits them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import msgspec
import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.lazy import sparse
from rosenblatt.base.linear import Layered, Linear, Scorer

if TYPE_CHECKING:
    from rosenblatt.engine.kernel.model import KernelModel

Index = Annotated[int, msgspec.Meta(ge=0, lt=2**62)]


class StoredLinear(msgspec.Struct):
    weights: list[list[float]]  # neurons × features
    biases: list[float]

    @classmethod
    def of(cls, layer: Linear) -> Self:
        return cls(layer.weights.tolist(), layer.biases.tolist())

    def scorer(self, neurons: int, features: int) -> Linear:
        return Linear(
            _array("weights", self.weights, (neurons, features)), _array("biases", self.biases, (neurons,))
        )


class StoredNetwork(msgspec.Struct):
    first: StoredLinear
    output: StoredLinear

    @classmethod
    def of(cls, network: Layered) -> Self:
        return cls(StoredLinear.of(network.first), StoredLinear.of(network.output))

    def scorer(self, neurons: int, features: int) -> Scorer:
        from rosenblatt.engine.network.backprop import Network

        hidden = len(self.first.biases)
        return Network(self.first.scorer(hidden, features), self.output.scorer(neurons, hidden))


class StoredSparseRows(msgspec.Struct):
    """A CSR matrix."""

    values: list[float]
    columns: list[Index]
    starts: Annotated[list[Index], msgspec.Meta(min_length=2)]


class StoredKernel(msgspec.Struct):
    kernel: str
    degree: int
    gamma: float
    coef0: float
    dtype: Literal["float32", "float64"]
    support: list[list[float]] | StoredSparseRows
    terms: list[Index]
    weights: list[list[float]]
    votes: list[list[Annotated[float, msgspec.Meta(ge=0)]]] | None
    biases: list[float] | None = None  # format 1 has none

    @classmethod
    def of(cls, model: "KernelModel") -> Self:
        kernel, rows = model.kernel, model.support
        return cls(
            kernel.name,
            int(kernel.degree),
            float(kernel.gamma),
            float(kernel.coef0),
            "float32" if rows.dtype == np.float32 else "float64",
            rows.tolist()
            if isinstance(rows, np.ndarray)
            else StoredSparseRows(rows.data.tolist(), rows.indices.tolist(), rows.indptr.tolist()),
            model.terms.tolist(),
            model.weights.tolist(),
            None if model.votes is None else model.votes.tolist(),
            model.biases.tolist(),
        )

    def scorer(self, neurons: int, features: int) -> Scorer:
        from rosenblatt.engine.kernel.functions import Kernel
        from rosenblatt.engine.kernel.model import KernelModel

        if isinstance(rows := self.support, list):
            support = _array("support", rows, (len(rows), features), self.dtype)
        else:
            values = _array("values", rows.values, (rows.starts[-1],), self.dtype)
            matrix = sparse.csr_array((values, rows.columns, rows.starts), (len(rows.starts) - 1, features))
            matrix.check_format()
            support = matrix
        if max(self.terms, default=0) >= support.shape[0]:
            raise ValueError("`terms` must be rows of `support`")
        weights = _array("weights", self.weights, (len(self.terms), neurons))
        votes = None if self.votes is None else _array("votes", self.votes, weights.shape)
        kernel = Kernel(self.kernel, self.degree, self.gamma, self.coef0)
        biases = np.zeros(neurons) if self.biases is None else _array("biases", self.biases, (neurons,))
        return KernelModel(kernel, support, np.array(self.terms, np.intp), weights, votes, biases)


def _array(name: str, values: list[Any], shape: tuple[int, ...], dtype: str = "float64") -> Array:
    array = np.array(values, np.float64)
    if array.shape != shape or not (abs(array) <= np.finfo(dtype).max).all():
        raise ValueError(f"`{name}` must be finite numbers of shape {shape}")
    return array.astype(dtype, copy=False)


def _kernel_settings(model: "KernelModel") -> dict[str, Any]:
    kernel = model.kernel
    settings = {"kernel": kernel.name, "degree": kernel.degree, "gamma": kernel.gamma, "coef0": kernel.coef0}
    return settings | {"voted": model.votes is not None, "support_rows": model.support.shape[0]}


@dataclass(frozen=True)
class Kind:
    """How one kind of model is saved and shown, and what it can do."""

    stored: Any = StoredLinear
    settings: tuple[str, ...] = ()  # the options that only this kind takes
    layers: Callable[[Any], dict[str, Linear]] = lambda layer: {"weights": layer}  # from inputs to outputs
    summary: Callable[[Any], dict[str, Any]] = lambda model: {}  # what to show of it beside its layers
    reports: tuple[str, ...] = ()  # the fields of its `FitResult` that `Model.training` also holds
    streams: bool = False  # whether it can learn from rows on disk
    resumes: bool = False  # whether it can be trained further
    textbook: bool = False  # whether it works as on paper: on raw numbers, and by default on every row

    @property
    def linear(self) -> bool:
        return self.stored is StoredLinear


KINDS = {
    "perceptron": Kind(streams=True, resumes=True),
    "neuron": Kind(settings=("rule", "rate", "init", "order", "max_steps", "fires_at_zero"), textbook=True),
    "kernel": Kind(
        StoredKernel,
        ("kernel", "degree", "gamma", "coef0", "combine"),
        layers=lambda model: {},
        summary=_kernel_settings,
    ),
    "network": Kind(
        StoredNetwork,
        ("hidden",),
        layers=lambda network: {"hidden": network.first, "output": network.output},
        reports=("restarts",),
    ),
}
