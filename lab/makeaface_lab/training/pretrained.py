"""The shipped expression network as PyTorch weights, the starting point for transfer learning."""

import hashlib
import subprocess
from io import BytesIO
from pathlib import Path

import torch

from makeaface.files import SHARED_FILE_MODE, write_atomically
from makeaface_lab.errors import LabError
from makeaface_lab.training.core.networks import ExpressionNet

PRETRAINED_PATH = Path(__file__).with_name("expression.pt")
# The network of release 0.2.0, as a Git object.
_TEACHER_OBJECT = (
    "34dd6c0b3c3cf9248f1bf439f22dd0341b2e3080:lab/makeaface_lab/training/expression.pt"
)
_TEACHER_SHA256 = "02a68c35d9ba600181bde72e3db4b7d2cfe4a2ff5b7a357a36636c436bf3ad44"


def load_pretrained_network(source: Path | BytesIO = PRETRAINED_PATH) -> ExpressionNet:
    network = ExpressionNet()
    network.load_state_dict(torch.load(source))
    return network.eval()


def load_teacher_network() -> ExpressionNet:
    """Return the network from which the shipped one is distilled. It is in the Git history."""
    command = ["git", "cat-file", "blob", _TEACHER_OBJECT]
    process = subprocess.run(command, cwd=PRETRAINED_PATH.parent, capture_output=True, check=False)
    if hashlib.sha256(process.stdout).hexdigest() != _TEACHER_SHA256:
        raise LabError(f"cannot read the teacher {_TEACHER_OBJECT}: use a full Git clone")
    return load_pretrained_network(BytesIO(process.stdout))


def save_pretrained_network(network: ExpressionNet, output_path: Path) -> None:
    """Write the weights of `network` in float16."""
    state_dict = {name: tensor.half() for name, tensor in network.state_dict().items()}
    with write_atomically(output_path, mode=SHARED_FILE_MODE) as temporary_path:
        torch.save(state_dict, temporary_path)
