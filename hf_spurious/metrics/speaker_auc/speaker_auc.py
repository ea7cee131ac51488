"""`auc_by_speaker` as an `evaluate` module. Its loader needs one import a line."""

from typing import Any

import datasets
import evaluate

from hf_spurious.metrics import auc_by_speaker


class SpeakerAuc(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        kinds = [datasets.Value("string"), datasets.Value("int64")]
        return evaluate.MetricInfo(
            description="The AUC with speakers weighed equally, and its interval by speaker.",
            citation="",
            inputs_description=auc_by_speaker.__doc__,
            features=[
                datasets.Features(
                    prediction_scores=datasets.Value("float64"), references=label, speakers=speaker
                )
                for label in kinds
                for speaker in kinds
            ],
        )

    def _compute(
        self, prediction_scores: list, references: list, speakers: list, **options: Any
    ) -> dict[str, Any]:
        return auc_by_speaker(prediction_scores, references, speakers, **options)
