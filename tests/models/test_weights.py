import hashlib

from makeaface_models.paths import MODEL_CARD_PATH, WEIGHTS_DIRECTORY
from makeaface_models.tflite_model import TfliteModel


def test_model_card_lists_hash_of_every_shipped_file():
    card = MODEL_CARD_PATH.read_text("utf-8")
    for path in WEIGHTS_DIRECTORY.iterdir():
        assert hashlib.sha256(path.read_bytes()).hexdigest() in card, path.name


def test_shipped_networks_are_small_and_fully_quantized():
    paths = list(WEIGHTS_DIRECTORY.glob("*.tflite"))
    assert len(paths) == 3
    for path in paths:
        assert path.stat().st_size <= 1_000_000
        tensors = TfliteModel(path)._interpreter.get_tensor_details()
        assert {tensor["dtype"].__name__ for tensor in tensors} == {"int8", "int32"}
