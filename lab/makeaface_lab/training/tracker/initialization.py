"""Initial weights taken from an int8 file, for a network whose float weights are not kept."""

from pathlib import Path

import numpy as np
import torch
from ai_edge_litert.tools import flatbuffer_utils
from torch import Tensor, nn

from makeaface_lab.training.core.networks import ImageNetwork


@torch.no_grad()
def copy_int8_weights(model_path: Path, target: ImageNetwork, inputs: Tensor) -> None:
    """Give `target` the weights of a TFLite file with the same layers and channels.

    `inputs` are typical, and set the batch statistics.
    """
    *layers, (head_weight, head_bias) = _read_layers(model_path)
    target.head.weight.copy_(head_weight)
    target.head.bias.copy_(head_bias)
    scales_and_biases = {}
    for block, (kernel, bias) in zip(target.get_conv_blocks(), layers, strict=True):
        weight = block.convolution.weight
        # A depthwise convolution, which the stem is, has its output channels last.
        kernel = kernel.permute(3, 0, 1, 2) if len(kernel) == 1 else kernel.permute(0, 3, 1, 2)
        norms = kernel.flatten(1).norm(dim=1).clamp(min=1e-6)
        weight.copy_(kernel / norms[:, None, None, None])  # Muon expects norms near 1.
        scales_and_biases[block.normalization] = norms, bias

    def set_statistics(normalization: nn.BatchNorm2d, arguments: tuple[Tensor]) -> None:
        scale, bias = scales_and_biases[normalization]
        variance, mean = torch.var_mean(arguments[0], (0, 2, 3))
        state = {
            "running_mean": mean,
            "running_var": variance,
            "weight": scale.to(mean) * (variance + normalization.eps).sqrt(),
            "bias": bias.to(mean) + scale.to(mean) * mean,
        }
        normalization.load_state_dict(state, strict=False)

    hooks = [module.register_forward_pre_hook(set_statistics) for module in scales_and_biases]
    target.eval()(inputs)
    for hook in hooks:
        hook.remove()


def _read_layers(model_path: Path) -> list[tuple[Tensor, Tensor]]:
    """Return the dequantized weight and bias of every layer that has them."""
    model = flatbuffer_utils.read_model(str(model_path))
    (graph,) = model.subgraphs

    def read_tensor(index: int, dtype: type[np.integer]) -> Tensor:
        tensor = graph.tensors[index]
        values = np.frombuffer(bytes(model.buffers[tensor.buffer].data), dtype)
        scale_shape = [1] * len(tensor.shape)
        scale_shape[tensor.quantization.quantizedDimension] = -1
        scales = tensor.quantization.scale.reshape(scale_shape)
        return torch.tensor(values.reshape(tensor.shape) * scales, dtype=torch.float32)

    return [
        (read_tensor(operator.inputs[1], np.int8), read_tensor(operator.inputs[2], np.int32))
        for operator in graph.operators
        if len(operator.inputs) == 3
    ]
