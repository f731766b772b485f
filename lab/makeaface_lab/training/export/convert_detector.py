"""Quantization of BlazeFace, calibrated on the training photographs of muxspace."""

import warnings
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from ai_edge_litert.tools import flatbuffer_utils

from makeaface_lab.datasets.muxspace import load_muxspace
from makeaface_lab.paths import get_data_root
from makeaface_lab.training.data.mediapipe_assets import BLAZEFACE_ASSET, fetch_mediapipe_asset
from makeaface_lab.training.export.quantization import quantize_model, serialize_model
from makeaface_models.geometry import Roi
from makeaface_models.preprocessing import ImagePyramid
from makeaface_models.tracking.detector import prepare_detector_input
from makeaface_models.types import FloatArray

_LOGIT_TENSORS = ("classificator_8", "classificator_16", "reshape", "reshape_2", "classificators")
_OFFSET_TENSORS = ("regressor_8", "regressor_16", "reshape_1", "reshape_3", "regressors")
_MAX_LOGIT = 6.0
_MAX_OFFSET_PIXELS = 160.0


def convert_detector(output_path: Path) -> None:
    """Write BlazeFace to `output_path` as an int8 TFLite file."""
    inputs = _sample_calibration_inputs()
    model = _load_float_model(fetch_mediapipe_asset(BLAZEFACE_ASSET))
    _normalize_channel_ranges(model, _measure_channel_ranges(model, inputs))
    channel_ranges = _measure_channel_ranges(model, inputs)
    limits = {name: float(ranges.max()) for name, ranges in channel_ranges.items()}
    limits |= dict.fromkeys(_LOGIT_TENSORS, _MAX_LOGIT)
    limits |= dict.fromkeys(_OFFSET_TENSORS, _MAX_OFFSET_PIXELS)
    quantize_model(serialize_model(model), inputs, output_path, limits)


def _sample_calibration_inputs() -> list[FloatArray]:
    rng = np.random.default_rng(0)
    inputs = []
    for photo in load_muxspace(get_data_root() / "muxspace", "train")[::100]:
        image = np.asarray(cv2.imread(str(photo.path), cv2.IMREAD_COLOR_RGB), np.uint8)
        height, width = image.shape[:2]
        x, y = rng.uniform(0.2, 0.8, 2) * (width, height)
        roi = Roi(x, y, width * rng.uniform(1, 5))
        inputs.append(prepare_detector_input(ImagePyramid(image), roi))
    return inputs


def _measure_channel_ranges(model: Any, inputs: list[FloatArray]) -> dict[str, FloatArray]:
    """Return the 95th percentile of each channel's peak magnitude, by feature map name.

    Only the center of a feature map counts: BlazeFace's activations reach the thousands in the top
    and bottom rows, which would leave no int8 resolution for the other rows.
    """
    with warnings.catch_warnings(action="ignore"):
        interpreter = Interpreter(
            model_content=serialize_model(model), experimental_preserve_all_tensors=True
        )
    interpreter.allocate_tensors()
    (graph,) = model.subgraphs
    output_indices = [operator.outputs[0] for operator in graph.operators]
    peaks: dict[int, list[FloatArray]] = {
        index: [] for index in output_indices if len(graph.tensors[index].shape) == 4
    }
    for sample in inputs:
        interpreter.set_tensor(graph.inputs[0], sample[None])
        interpreter.invoke()
        for index, tensor_peaks in peaks.items():
            (feature_map,) = interpreter.get_tensor(index)
            margin = len(feature_map) * 3 // 8
            tensor_peaks.append(np.abs(feature_map[margin:-margin, margin:-margin]).max((0, 1)))
    return {
        graph.tensors[index].name.decode(): np.percentile(tensor_peaks, 95, axis=0)
        for index, tensor_peaks in peaks.items()
    }


def _normalize_channel_ranges(model: Any, channel_ranges: dict[str, FloatArray]) -> None:
    """Rescale the output channels of every depthwise convolution to the same range.

    The following convolution undoes the scaling, so the float outputs are unchanged and no channel
    is lost to another channel's quantization step (Nagel et al. 2019).
    """
    (graph,) = model.subgraphs

    def scale_tensor(tensor_index: int, factors: FloatArray) -> None:
        buffer = model.buffers[graph.tensors[tensor_index].buffer]
        weights = np.frombuffer(buffer.data, np.float32).reshape(-1, len(factors)) * factors
        buffer.data = weights.astype(np.float32).ravel().view(np.uint8)

    for depthwise in graph.operators:
        if depthwise.builtinOptionsType == schema.BuiltinOptions.DepthwiseConv2DOptions:
            output_index = depthwise.outputs[0]
            consumer = next(op for op in graph.operators if op.inputs[0] == output_index)
            ranges = channel_ranges[graph.tensors[output_index].name.decode()] + 0.01
            scale_tensor(depthwise.inputs[1], 1 / ranges)
            scale_tensor(depthwise.inputs[2], 1 / ranges)
            scale_tensor(consumer.inputs[1], ranges)


def _load_float_model(path: Path) -> Any:
    """Load a float16 model in the form that the quantizer requires.

    That form has float32 constants, ReLUs fused into their producers, no unused tensors, a
    signature, and operator codes in the `builtinCode` field.
    """
    model = flatbuffer_utils.read_model(str(path))
    (graph,) = model.subgraphs
    for code in model.operatorCodes:
        code.builtinCode = max(code.builtinCode, code.deprecatedBuiltinCode)
    operators: list[schema.OperatorT] = []
    for operator in graph.operators:
        opcode = model.operatorCodes[operator.opcodeIndex].builtinCode
        if opcode == schema.BuiltinOperator.DEQUANTIZE:
            buffer_index = graph.tensors[operator.inputs[0]].buffer
            buffer = model.buffers[buffer_index]
            buffer.data = np.frombuffer(buffer.data, np.float16).astype(np.float32).view(np.uint8)
            graph.tensors[operator.outputs[0]].buffer = buffer_index
        elif opcode == schema.BuiltinOperator.RELU:
            producer = next(op for op in operators if op.outputs[0] == operator.inputs[0])
            if producer.builtinOptions is None:
                producer.builtinOptionsType = schema.BuiltinOptions.AddOptions
                producer.builtinOptions = schema.AddOptionsT()
            producer.builtinOptions.fusedActivationFunction = schema.ActivationFunctionType.RELU
            producer.outputs = operator.outputs
        else:
            operators.append(operator)
    graph.operators = operators
    used_indices = sorted({int(index) for op in operators for index in (*op.inputs, *op.outputs)})
    graph.tensors = [graph.tensors[index] for index in used_indices]
    for node in (graph, *operators):
        node.inputs = [used_indices.index(index) for index in node.inputs]
        node.outputs = [used_indices.index(index) for index in node.outputs]
    inputs, outputs = (
        [schema.TensorMapT(graph.tensors[index].name, index) for index in indices]
        for indices in (graph.inputs, graph.outputs)
    )
    model.signatureDefs = [schema.SignatureDefT(inputs, outputs, b"serving_default")]
    return model
