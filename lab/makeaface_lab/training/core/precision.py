"""Selection of the device and the floating-point type for training."""

import torch


def get_training_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def get_compute_dtype(device_type: str) -> torch.dtype:
    """Return bfloat16 where it is native: it is then twice as fast, and otherwise 10x slower.

    PyTorch has no public query for the CPU; the private one is safe only while torch is pinned.
    """
    is_native = device_type == "cuda" or torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if is_native else torch.float32


def create_autocast(device_type: str = "cpu") -> torch.autocast:
    is_enabled = get_compute_dtype(device_type) == torch.bfloat16
    return torch.autocast(device_type, torch.bfloat16, enabled=is_enabled)
