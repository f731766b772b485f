"""The training loop: seeded by step index, checkpointed and resumable."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import LambdaLR
from tqdm import tqdm

from makeaface.files import write_atomically
from makeaface_lab.errors import LabError
from makeaface_lab.paths import get_work_path
from makeaface_lab.training.core.optimizers import create_optimizers
from makeaface_lab.training.core.precision import create_autocast

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

_WARMUP_FRACTION = 0.03
_MAX_GRADIENT_NORM = 2.0
_REPORT_COUNT = 6
_PREDICTION_BATCH_SIZE = 32
_Network = TypeVar("_Network", bound=nn.Module)


@dataclass(frozen=True)
class TrainingConfig:
    """The hyperparameters of one training run."""

    name: str
    step_count: int
    batch_size: int
    learning_rate: float


@dataclass(frozen=True)
class Checkpoint:
    """The file in which a run saves its state, together with the config that produced it."""

    path: Path
    config: "DataclassInstance"
    interval_seconds: float = 120

    def load_state(self) -> dict[str, Any] | None:
        """Return the saved state, if any. Raises LabError if another config produced it."""
        if not self.path.exists():
            return None
        state: dict[str, Any] = torch.load(self.path, map_location="cpu")
        if state.get("config") != asdict(self.config):
            raise LabError(
                f"checkpoint {self.path} has config {state.get('config')}, "
                f"expected {asdict(self.config)}; delete it to train from the start"
            )
        return state

    def save_state(self, state: dict[str, Any]) -> None:
        with write_atomically(self.path) as temporary_path:
            torch.save(state | {"config": asdict(self.config)}, temporary_path)


def _create_checkpoint(config: TrainingConfig) -> Checkpoint:
    return Checkpoint(get_work_path(f"{config.name}.pt"), config)


def restore_finished_run(network: nn.Module, config: TrainingConfig) -> bool:
    """Load the checkpoint of `config` into `network` and return True, if it is of the last step."""
    state = _create_checkpoint(config).load_state()
    if not state or state["completed_step_count"] < config.step_count:
        return False
    network.load_state_dict(state["network"])
    return True


def set_memory_format(
    network: _Network, memory_format: torch.memory_format = torch.channels_last
) -> _Network:
    """Convert `network` in place and return it. Convolutions train fastest with channels last."""
    network.to(memory_format=memory_format)  # type: ignore[call-overload]
    return network


def train_network(
    network: nn.Module,
    optimizers: list[torch.optim.Optimizer],
    compute_loss: Callable[[int], Tensor],
    step_count: int,
    checkpoint: Checkpoint | None = None,
    format_report: Callable[[], str] = str,
) -> None:
    """Minimize `compute_loss(step)` with a linear warm-up and then a linear decay to zero."""

    def compute_rate_factor(step: int) -> float:
        warmup_factor = (step + 1) / (_WARMUP_FRACTION * step_count + 1)
        return min(warmup_factor, (step_count - step) / ((1 - _WARMUP_FRACTION) * step_count))

    first_step = 0
    if checkpoint and (state := checkpoint.load_state()):
        network.load_state_dict(state["network"])
        for optimizer, optimizer_state in zip(optimizers, state["optimizers"], strict=True):
            # The schedulers recompute the learning rates.
            groups = optimizer.state_dict()["param_groups"]
            optimizer.load_state_dict({"state": optimizer_state, "param_groups": groups})
        first_step = state["completed_step_count"]
    schedulers = [
        LambdaLR(optimizer, lambda offset: compute_rate_factor(first_step + offset))
        for optimizer in optimizers
    ]
    last_save_time = time.monotonic()
    steps = range(first_step, step_count)
    for step in tqdm(steps, "Training", step_count, initial=first_step, leave=False, disable=None):
        torch.manual_seed(step)
        network.train()
        network.zero_grad()
        compute_loss(step).backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(network.parameters(), _MAX_GRADIENT_NORM)
        for optimizer, scheduler in zip(optimizers, schedulers, strict=True):
            optimizer.step()
            scheduler.step()
        is_last_step = step + 1 == step_count
        if checkpoint and (
            is_last_step or time.monotonic() - last_save_time >= checkpoint.interval_seconds
        ):
            checkpoint.save_state(
                {
                    "network": network.state_dict(),
                    "optimizers": [optimizer.state_dict()["state"] for optimizer in optimizers],
                    "completed_step_count": step + 1,
                }
            )
            last_save_time = time.monotonic()
        if (step + 1) % max(1, step_count // _REPORT_COUNT) == 0 and (report := format_report()):
            tqdm.write(f"step {step + 1}: {report}")
    network.eval()


def train_with_muon(
    network: nn.Module,
    compute_loss: Callable[[], Tensor],
    config: TrainingConfig,
    format_report: Callable[[], str],
) -> None:
    """Train a convolutional `network` on its device, with a checkpoint named after `config`."""
    train_network(
        set_memory_format(network),
        create_optimizers(network, config.learning_rate),
        lambda _step: compute_loss(),
        config.step_count,
        _create_checkpoint(config),
        format_report,
    )


@torch.no_grad()
def predict_outputs(network: nn.Module, inputs: Tensor) -> Tensor:
    """Switch `network` to evaluation mode and return its float32 outputs for `inputs`."""
    network.eval()
    with create_autocast(inputs.device.type):
        batches = torch.split(inputs, _PREDICTION_BATCH_SIZE)
        return torch.cat([network(batch).float() for batch in batches])
