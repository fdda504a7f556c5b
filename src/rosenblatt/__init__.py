"""The perceptron toolkit: train it, watch it learn, prove whether it can."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rosenblatt import distributed as distributed
    from rosenblatt.base.errors import InputError as InputError
    from rosenblatt.boundary import plot_boundary as plot_boundary
    from rosenblatt.boundary import plot_weights as plot_weights
    from rosenblatt.circuit import Circuit as Circuit
    from rosenblatt.estimators.kernel import KernelPerceptron as KernelPerceptron
    from rosenblatt.estimators.network import SigmoidNetwork as SigmoidNetwork
    from rosenblatt.estimators.perceptron import Perceptron as Perceptron
    from rosenblatt.loading import load as load
    from rosenblatt.logic.integers import integer_weights as integer_weights
    from rosenblatt.model.model import Model as Model
    from rosenblatt.model.predict import predict as predict
    from rosenblatt.neuron import Neuron as Neuron
    from rosenblatt.playground import play as play
    from rosenblatt.proof.verdict import separability as separability
    from rosenblatt.read.sample_arrays import sample as sample
    from rosenblatt.separation.separable import separable as separable
    from rosenblatt.tagging.conll import read_corpus as read_corpus
    from rosenblatt.tagging.predict import tag as tag
    from rosenblatt.tagging.segmenter import Segmenter as Segmenter
    from rosenblatt.tagging.tagger import Tagger as Tagger
    from rosenblatt.tagging.train import evaluate_tagger as evaluate_tagger
    from rosenblatt.tagging.train import train_tagger as train_tagger
    from rosenblatt.training.train import train as train

# Each name loads its module on first use, because scikit-learn alone takes a second to import.
_HOMES = {
    "Circuit": "circuit",
    "InputError": "base.errors",
    "KernelPerceptron": "estimators.kernel",
    "SigmoidNetwork": "estimators.network",
    "Model": "model.model",
    "Neuron": "neuron",
    "Perceptron": "estimators.perceptron",
    "Segmenter": "tagging.segmenter",
    "Tagger": "tagging.tagger",
    "evaluate_tagger": "tagging.train",
    "integer_weights": "logic.integers",
    "separability": "proof.verdict",
    "load": "loading",
    "play": "playground",
    "plot_boundary": "boundary",
    "plot_weights": "boundary",
    "predict": "model.predict",
    "read_corpus": "tagging.conll",
    "sample": "read.sample_arrays",
    "separable": "separation.separable",
    "tag": "tagging.predict",
    "train": "training.train",
    "train_tagger": "tagging.train",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"rosenblatt.{_HOMES[name]}"), name)
    if name == "distributed":  # not in __all__, since it needs an extra
        return import_module("rosenblatt.distributed")
    if name == "__version__":
        return import_module("importlib.metadata").version("rosenblatt")
    raise AttributeError(f"module 'rosenblatt' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(_HOMES)
