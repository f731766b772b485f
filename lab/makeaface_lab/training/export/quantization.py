"""Conversion of float networks to TFLite files in which every operator is int8."""

import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np
import torch
from ai_edge_litert.interpreter import Interpreter
from ai_edge_litert.tools import flatbuffer_utils
from ai_edge_quantizer import calibrator, quantizer, recipe, recipe_manager
from ai_edge_quantizer.utils.qsv_utils import min_max_update
from torch import Tensor

from makeaface.files import SHARED_FILE_MODE, write_atomically
from makeaface_lab.training.augmentation.face_crops import MAX_STANDARD_SCORE
from makeaface_lab.training.core.networks import ImageNetwork
from makeaface_lab.training.core.trainer import set_memory_format
from makeaface_models.preprocessing import STANDARDIZED_INPUT_PREFIX
from makeaface_models.types import FloatArray


@contextmanager
def _suppress_library_output() -> Iterator[None]:
    discarded_output = StringIO()
    with (
        warnings.catch_warnings(action="ignore"),
        redirect_stderr(discarded_output),
        redirect_stdout(discarded_output),
    ):
        yield


def export_int8_model(
    network: ImageNetwork, calibration_inputs: Tensor, output_path: Path, output_limit: float = 0
) -> None:
    """Write `network` as an int8 TFLite file with a channels-last input.

    `calibration_inputs` are a few hundred typical (n, 1, h, w) inputs that set the activation
    ranges. The input tensor's name tells the runtime the network's standardization window.
    A nonzero `output_limit` fixes the magnitude at which the output saturates.
    """
    set_memory_format(network, torch.contiguous_format)  # Other formats export incorrect kernels.
    inputs = calibration_inputs.permute(0, 2, 3, 1).clone(memory_format=torch.contiguous_format)
    with tempfile.TemporaryDirectory() as directory, _suppress_library_output():
        import litert_torch  # Imported lazily because it takes seconds to load.

        wrapper = litert_torch.to_channel_last_io(network.eval(), args=[0]).eval()
        float_path = Path(directory) / "float.tflite"
        litert_torch.convert(wrapper, (inputs[:1],)).export(str(float_path))
        model = flatbuffer_utils.read_model(str(float_path))
    (graph,) = model.subgraphs
    input_name = STANDARDIZED_INPUT_PREFIX + "_".join(map(str, network.input_window))
    graph.tensors[graph.inputs[0]].name = input_name.encode()
    limits = {input_name: MAX_STANDARD_SCORE}
    if output_limit:
        limits[graph.tensors[graph.outputs[0]].name.decode()] = output_limit
    # A full-range sample makes int8 saturation clip the input as `standardize_images` does.
    inputs[0, 0, 0] = -MAX_STANDARD_SCORE
    quantize_model(serialize_model(model), inputs.numpy(), output_path, limits)


def serialize_model(model: Any) -> bytes:
    return bytes(flatbuffer_utils.convert_object_to_bytearray(model))


def quantize_model(
    float_model: bytes,
    calibration_inputs: Iterable[FloatArray],
    output_path: Path,
    limits: Mapping[str, float],
) -> None:
    """Quantize every tensor to its full range on `calibration_inputs`, or to its entry in `limits`.

    The quantizer's default, a moving average of the ranges, would clip every strong expression.
    """
    signatures = Interpreter(model_content=float_model).get_signature_list()
    ((signature_name, signature),) = signatures.items()
    manager = recipe_manager.RecipeManager()
    manager.load_quantization_recipe(recipe.static_wi8_ai8())
    samples = [{signature["inputs"][0]: sample[None]} for sample in calibration_inputs]
    with _suppress_library_output():
        observer = calibrator.Calibrator(float_model, num_threads=1, qsv_update_func=min_max_update)
        observer.calibrate({signature_name: samples}, manager)
        ranges = observer.get_model_qsvs()
        for tensor_name, limit in limits.items():
            minimum = np.maximum(ranges[tensor_name]["min"], -limit)
            ranges[tensor_name].update(min=minimum, max=np.full_like(minimum, limit))
        converter = quantizer.Quantizer(bytearray(float_model), manager.get_quantization_recipe())
        int8_model = converter.quantize(ranges).quantized_model
    with write_atomically(output_path, mode=SHARED_FILE_MODE) as temporary_path:
        temporary_path.write_bytes(int8_model)
