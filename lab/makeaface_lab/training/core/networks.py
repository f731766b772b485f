"""The shipped architectures. They use only convolutions and ReLU, so every operator is int8."""

from dataclasses import dataclass
from typing import ClassVar, cast

from torch import Tensor, nn

from makeaface_models.expressions import CLASS_COUNT
from makeaface_models.preprocessing import CROP_SIZE, Window
from makeaface_models.tracking.landmark_network import TRACKER_INPUT_SIZE, TRACKER_OUTPUT_SIZE


@dataclass(frozen=True)
class Architecture:
    """A stem convolution, then stages that each halve the resolution."""

    stem_channels: int
    stem_kernel_size: int
    stem_stride: int
    stages: tuple[tuple[int, int], ...]  # The channels and residual convolution count of each.

    @property
    def output_channels(self) -> int:
        return self.stages[-1][0]

    @property
    def total_stride(self) -> int:
        return self.stem_stride << len(self.stages)


_EXPRESSION_ARCHITECTURE = Architecture(24, 3, 1, ((48, 1), (96, 2), (160, 2)))
_TRACKER_ARCHITECTURE = Architecture(16, 5, 2, ((32, 1), (64, 1), (96, 1)))


class ConvBlock(nn.Sequential):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: int = 3,
        stride: int = 1,
        padding: int = 1,
    ) -> None:
        super().__init__(
            nn.Conv2d(in_channels, out_channels, kernel_size, stride, padding, bias=False),
            nn.BatchNorm2d(out_channels),
            nn.ReLU(inplace=True),
        )

    @property
    def convolution(self) -> nn.Conv2d:
        return cast(nn.Conv2d, self[0])

    @property
    def normalization(self) -> nn.BatchNorm2d:
        return cast(nn.BatchNorm2d, self[1])


class ResidualBlock(nn.Module):
    def __init__(self, channels: int, depth: int) -> None:
        super().__init__()
        self.body = nn.Sequential(*(ConvBlock(channels, channels) for _ in range(depth)))

    def forward(self, features: Tensor) -> Tensor:
        residual: Tensor = self.body(features)
        return features + residual


class _SpatialMean(nn.Module):
    """Global average pooling. XNNPACK runs this in int8; AVERAGE_POOL_2D would split its graph."""

    def forward(self, features: Tensor) -> Tensor:
        return features.mean((2, 3))


def _create_backbone(architecture: Architecture) -> list[nn.Module]:
    channels = architecture.stem_channels
    stride = architecture.stem_stride
    kernel_size = architecture.stem_kernel_size
    padding = (kernel_size - stride + 1) // 2
    layers: list[nn.Module] = [ConvBlock(1, channels, kernel_size, stride, padding)]
    for stage_channels, depth in architecture.stages:
        layers.append(ConvBlock(channels, stage_channels, stride=2))
        channels = stage_channels
        block_depths = [2] * (depth // 2) + [1] * (depth % 2)
        layers += [ResidualBlock(channels, block_depth) for block_depth in block_depths]
    return layers


class ImageNetwork(nn.Module):
    """A network for (n, 1, input_size, input_size) images, standardized by `input_window`."""

    input_size: ClassVar[int]
    input_window: ClassVar[Window]
    trunk: nn.Sequential
    head: nn.Linear

    def forward(self, images: Tensor) -> Tensor:
        outputs: Tensor = self.head(self.trunk(images))
        return outputs

    def get_conv_blocks(self) -> list[ConvBlock]:
        return [module for module in self.modules() if isinstance(module, ConvBlock)]


class ExpressionNet(ImageNetwork):
    """Predicts (n, 8) logits of the vote fractions."""

    input_size = CROP_SIZE
    input_window = (12, 42, 12, 36)  # Brows to lips, so that a bright background has no effect.

    def __init__(self) -> None:
        super().__init__()
        architecture = _EXPRESSION_ARCHITECTURE
        self.trunk = nn.Sequential(*_create_backbone(architecture), _SpatialMean())
        self.head = nn.Linear(architecture.output_channels, CLASS_COUNT)


class TrackerNet(ImageNetwork):
    """Predicts the output layout of `makeaface_models.tracking.landmark_network`."""

    input_size = TRACKER_INPUT_SIZE
    input_window = (25, 60, 22, 58)

    def __init__(self) -> None:
        super().__init__()
        architecture = _TRACKER_ARCHITECTURE
        self.trunk = nn.Sequential(
            *_create_backbone(architecture),
            ConvBlock(architecture.output_channels, 48, 1, padding=0),
            ConvBlock(48, 256, self.input_size // architecture.total_stride, padding=0),
            nn.Flatten(),
        )
        self.head = nn.Linear(256, TRACKER_OUTPUT_SIZE)
