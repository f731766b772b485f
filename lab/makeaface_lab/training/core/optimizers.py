"""Optimizers for convolutional networks."""

import torch
from torch import nn

from makeaface_lab.training.core.precision import get_compute_dtype

_NEWTON_SCHULZ_STEP_COUNT = 4


class Muon(torch.optim.Optimizer):
    """Momentum with orthogonalized updates (Jordan et al. 2024), for convolution kernels.

    `torch.optim.Muon` accepts only two-dimensional parameters.
    """

    def __init__(self, kernels: list[nn.Parameter], lr: float, weight_decay: float) -> None:
        super().__init__(kernels, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        decay_factor = 1 - group["lr"] * group["weight_decay"]
        for kernel in group["params"]:
            state = self.state[kernel]
            if not state:
                state["velocity"] = torch.zeros_like(kernel)
            velocity = state["velocity"].lerp_(kernel.grad, 0.1)
            update = kernel.grad.lerp(velocity, 0.9).flatten(1)
            update = (update / (update.norm() + 1e-7)).to(get_compute_dtype(kernel.device.type))
            for _ in range(_NEWTON_SCHULZ_STEP_COUNT):
                gram = update @ update.T
                polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
                update = torch.addmm(update, polynomial, update, beta=3.4445)
            kernel.mul_(decay_factor).sub_(update.view(kernel.shape), alpha=group["lr"])


def create_optimizers(network: nn.Module, learning_rate: float) -> list[torch.optim.Optimizer]:
    """Return Muon for kernels with several input channels, and AdamW for the other parameters."""
    kernels = [parameter for parameter in network.parameters() if _is_inner_kernel(parameter)]
    others = [parameter for parameter in network.parameters() if not _is_inner_kernel(parameter)]
    return [
        Muon(kernels, learning_rate, weight_decay=0.03),
        torch.optim.AdamW(others, learning_rate / 8, weight_decay=0.01, fused=True),
    ]


def _is_inner_kernel(parameter: nn.Parameter) -> bool:
    return parameter.ndim == 4 and parameter.shape[1] > 1
