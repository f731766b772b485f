"""Initial weights taken from a larger network, which save most of a small one's training time."""

from pathlib import Path

import numpy as np
import torch
from ai_edge_litert.tools import flatbuffer_utils
from torch import Tensor, nn
from torch.nn import functional

from makeaface_lab.training.networks import ImageNetwork, ResidualBlock


@torch.no_grad()
def copy_pruned_weights(source: ImageNetwork, target: ImageNetwork) -> None:
    """Give `target` the channels of `source` that have the most weight in the following layer.

    `target` must have the layers of `source`, with at most as many channels in each.
    """
    source_blocks = source.get_conv_blocks()
    residual_outputs = [
        module.body[-1] for module in source.modules() if isinstance(module, ResidualBlock)
    ]
    next_weights = [block.convolution.weight for block in source_blocks[1:]] + [source.head.weight]
    input_channels = torch.arange(1)
    stage_channels = input_channels
    for source_block, target_block, next_weight in zip(
        source_blocks, target.get_conv_blocks(), next_weights, strict=True
    ):
        importances = next_weight.transpose(0, 1).flatten(1).norm(dim=1)
        importances *= source_block.normalization.weight.abs()
        channels = importances.topk(target_block.convolution.out_channels).indices.cpu()
        if source_block in residual_outputs:  # It is added to the stage's input.
            channels = stage_channels
        elif source_block.convolution.stride == (2, 2):
            stage_channels = channels
        kernel = source_block.convolution.weight[channels][:, input_channels]
        target_block.convolution.weight.copy_(kernel)
        target_block.normalization.load_state_dict(
            {
                name: tensor[channels] if tensor.ndim else tensor
                for name, tensor in source_block.normalization.state_dict().items()
            }
        )
        input_channels = channels
    target.head.weight.copy_(source.head.weight[:, input_channels])
    target.head.bias.copy_(source.head.bias)


@torch.no_grad()
def copy_int8_weights(model_path: Path, target: ImageNetwork, inputs: Tensor) -> None:
    """Give `target` the weights of a TFLite file with the same layers and channels.

    A kernel of another size is resampled. `inputs` are typical, and set the batch statistics.
    """
    *layers, (head_weight, head_bias) = _read_layers(model_path)
    target.head.weight.copy_(head_weight)
    target.head.bias.copy_(head_bias)
    scales_and_biases = {}
    for block, (kernel, bias) in zip(target.get_conv_blocks(), layers, strict=True):
        weight = block.convolution.weight
        # A depthwise convolution, which the stem is, has its output channels last.
        kernel = kernel.permute(3, 0, 1, 2) if len(kernel) == 1 else kernel.permute(0, 3, 1, 2)
        resampled = functional.interpolate(kernel, weight.shape[2:], mode="area")
        resampled *= kernel[0].numel() / resampled[0].numel()
        norms = resampled.flatten(1).norm(dim=1).clamp(min=1e-6)
        weight.copy_(resampled / norms[:, None, None, None])  # Muon expects norms near 1.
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
