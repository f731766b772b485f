"""Paths of the shipped model files."""

from pathlib import Path

WEIGHTS_DIRECTORY = Path(__file__).with_name("weights")
DETECTOR_MODEL_PATH = WEIGHTS_DIRECTORY / "detector.tflite"
TRACKER_MODEL_PATH = WEIGHTS_DIRECTORY / "tracker.tflite"
EXPRESSION_MODEL_PATH = WEIGHTS_DIRECTORY / "expression.tflite"
MEAN_SHAPE_PATH = WEIGHTS_DIRECTORY / "usual_face.json"
LEVELS_PATH = WEIGHTS_DIRECTORY / "levels.json"
MODEL_CARD_PATH = WEIGHTS_DIRECTORY.with_name("MODEL_CARD.md")
MODEL_CARD_DATA_PATH = WEIGHTS_DIRECTORY.with_name("model_card.json")
