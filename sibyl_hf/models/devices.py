"""Where a model runs, and in what precision."""

from __future__ import annotations

import os
from contextlib import AbstractContextManager
from functools import cache

import torch

_FIRST_PROCESS = os.getpid()


def in_forked_worker() -> bool:
    return os.getpid() != _FIRST_PROCESS


def default_device() -> torch.device:
    """The GPU if there is one. A forked worker, as of a data loader, cannot use its parent's CUDA."""
    if in_forked_worker() or not torch.accelerator.is_available():
        return torch.device("cpu")
    return torch.accelerator.current_accelerator()


@cache
def has_bf16(device_type: str) -> bool:
    """Whether the hardware computes in bfloat16. Emulating it is several times slower than fp32."""
    if device_type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    # Older releases of PyTorch have no public way to ask, and so stay in fp32.
    if device_type != "cpu" or not hasattr(torch.cpu, "get_capabilities"):
        return False
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def precision(device: torch.device, bf16: bool | None = None) -> AbstractContextManager[object]:
    enabled = has_bf16(device.type) if bf16 is None else bf16
    return torch.autocast(device.type, dtype=torch.bfloat16, enabled=enabled)
