"""Multiply 32-bit floats with oneDNN.

PyTorch ships two libraries for this, and uses Intel's MKL. On AMD's processors oneDNN is nearly twice as fast. On
Intel's, for which MKL is tuned, there is less to gain.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode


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
    """A linear layer that always multiplies with oneDNN, for models that we own."""

    def forward(self, inputs: Tensor) -> Tensor:
        return _linear(inputs, self.weight, self.bias) if _can_replace_mkl() else super().forward(inputs)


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
