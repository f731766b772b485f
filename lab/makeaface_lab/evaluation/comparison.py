"""Several methods on one test split, each averaged with the mirror image."""

from collections.abc import Sequence

from makeaface_lab.console import print_notice
from makeaface_lab.datasets.dataset import Dataset
from makeaface_lab.errors import LabError
from makeaface_lab.evaluation.method import Method, NamedMethod
from makeaface_lab.evaluation.mirroring import MirroredMethod
from makeaface_lab.evaluation.predictions import Predictions
from makeaface_lab.evaluation.runner import evaluate_method
from makeaface_lab.evaluation.splitters import HoldOutSplitter
from makeaface_lab.evaluation.stored_model import StoredModel
from makeaface_lab.methods.tasks import LearningTask


def compare_methods(
    methods: Sequence[NamedMethod],
    models: Sequence[StoredModel],
    dataset: Dataset,
    task: LearningTask,
) -> dict[str, Predictions]:
    """Return the predictions by row label: those of `methods`, and then those of `models`.

    Raises:
        LabError: If a model was trained on a test subject, since all rows share the test files.
    """
    # A blend is not tested, but the transfer methods learn from it.
    dataset = dataset.select_rows(task.get_row_mask(dataset) | ~dataset.get_split_mask("test"))

    def evaluate_mirrored(method: Method) -> Predictions:
        return evaluate_method(MirroredMethod(method), dataset, HoldOutSplitter(), task)

    model_results = {}
    for model in models:  # First, so that a refusal precedes the training.
        if unknown := [item for item in task.expressions if item not in model.scorer.expressions]:
            print_notice(f"{model.name} is left out: it was not trained on {', '.join(unknown)}")
            continue
        if not model.has_record:
            print_notice(
                f"{model.name} has no training record, and is assumed to have been trained on "
                "this train split or on other people"
            )
        predictions = evaluate_mirrored(model)
        if seen_subjects := {item.sample.group_key for item in predictions.dataset.skipped}:
            raise LabError(
                f"{model.name} was trained on {len(seen_subjects):,} of the "
                f"{len(seen_subjects.union(predictions.dataset.group_keys)):,} test subjects: "
                "use the --seed that it was trained with, `lab evaluate` for the others, or "
                "--assume-unseen if equal codes name other people"
            )
        label = f"{model.name} (out of bag)" if predictions.is_out_of_bag else model.name
        while label in model_results:
            label += "'"
        model_results[label] = predictions
    return {method.name: evaluate_mirrored(method) for method in methods} | model_results
