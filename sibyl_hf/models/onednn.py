"""Multiply 32-bit floats with oneDNN.

PyTorch ships two libraries for this, and uses Intel's MKL. On AMD's processors oneDNN is nearly twice as fast. On
Intel's, for which MKL is tuned, there is less to gain.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

_ARRANGED_WEIGHTS: WeakKeyDictionary[nn.Linear, Tensor] = WeakKeyDictionary()
"""They are kept apart from their layers, since they can be neither copied nor pickled."""


def _can_replace_mkl() -> bool:
    backends = torch.backends
    return bool(backends.mkl.is_available() and backends.mkldnn.is_available() and backends.mkldnn.enabled)


def _is_plain_fp32(tensor: Tensor) -> bool:
    """Not so for quantised or sharded weights, whose classes multiply in a way of their own."""
    is_dense = type(tensor) in (Tensor, nn.Parameter) and tensor.layout == torch.strided and not tensor.is_nested
    return is_dense and tensor.is_cpu and tensor.dtype == torch.float32 and tensor.numel() > 0


def _linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`torch.nn.functional.linear`, which goes through oneDNN if its input is in that library's layout."""
    are_matrices = inputs.ndim >= 2 and weight.ndim == 2
    if are_matrices and _is_plain_fp32(inputs) and _is_plain_fp32(weight):
        return nn.functional.linear(inputs.to_mkldnn(), weight, bias).to_dense()
    return nn.functional.linear(inputs, weight, bias)


class OneDnnLinear(nn.Linear):
    """A linear layer of a model that we own, whose weights no longer change.

    It keeps a second copy of them in oneDNN's layout. Arranging them anew in each call takes a tenth to a third of
    the time. The two operators are those that `torch.compile` emits for a frozen model.
    """

    def forward(self, inputs: Tensor) -> Tensor:
        if inputs.requires_grad or not (_can_replace_mkl() and _is_plain_fp32(inputs)):
            return super().forward(inputs)
        if self not in _ARRANGED_WEIGHTS:
            _ARRANGED_WEIGHTS[self] = torch.ops.mkldnn._reorder_linear_weight(self.weight, None)
        return torch.ops.mkldnn._linear_pointwise(inputs, _ARRANGED_WEIGHTS[self], self.bias, "none", [], "")


def use_onednn(layer: nn.Linear, wanted: bool) -> None:
    """Make a layer a `OneDnnLinear`, or a plain one again."""
    _ARRANGED_WEIGHTS.pop(layer, None)
    layer.__class__ = OneDnnLinear if wanted else nn.Linear


class _OneDnnMode(TorchFunctionMode):
    def __torch_function__(
        self,
        function: Callable[..., object],
        types: Sequence[type],
        args: Sequence[Tensor] = (),
        kwargs: Mapping[str, object] | None = None,
    ) -> object:
        if function is nn.functional.linear and not kwargs and not torch.is_autocast_enabled("cpu"):
            return _linear(*args)
        return function(*args, **kwargs or {})


def onednn_linears(wanted: bool = True) -> AbstractContextManager[object]:
    """Within this block, and in this thread alone, any model's linear layers use oneDNN. No model is altered.

    Examples:
        >>> with torch.no_grad(), onednn_linears():
        ...     nn.Linear(8, 2)(torch.ones(3, 8)).shape
        torch.Size([3, 2])
    """
    return _OneDnnMode() if wanted and _can_replace_mkl() else nullcontext()
