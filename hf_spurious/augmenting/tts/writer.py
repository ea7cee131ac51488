"""A causal language model that learns each class's transcripts through LoRA, and writes more."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch

from ...errors import InputError
from ...extras import need
from ...hub.models import locate
from ...hub.transformers_models import quiet_transformers, transformers_loading
from ...phrasing import quote
from ...runtime import Runtime

PURPOSE = "The method tts"
KIND = "a causal language model that transformers can load with no remote code"
RANK, LEARNING_RATE = 16, 1e-3
BATCH, PASSES, FEWEST_STEPS, MOST_STEPS = 8, 3, 40, 400
MOST_PASSES = 5  # with more, a few texts are learnt by heart, and all that is written is a copy
LONGEST = 512  # tokens of a prompt and its text
TOKENS_AT_ONCE = 768  # in training; their logits are what fills the memory
IGNORED = -100  # transformers takes no loss on a token with this label
SAMPLING = {"temperature": 0.9, "top_p": 0.95, "top_k": 0, "repetition_penalty": 1.0}


class Example(NamedTuple):
    label: str
    tokens: list[int]
    targets: list[int]  # the loss is on the text alone

    @property
    def taught(self) -> int:
        return len(self.targets) - self.targets.count(IGNORED)


class _Leanings:
    """A learnt vector for each class, which is added to the input of the model's last layer.

    In so few steps, a small model hardly learns to heed the label in its prompt.
    """

    def __init__(self, head: torch.nn.Linear) -> None:
        self.vectors: dict[str, torch.Tensor] = {}
        self.labels: Sequence[str] = ()  # of the batch
        self.rate = 1 / float(head.weight.detach().abs().sum(dim=1).mean())  # a logit a step
        self._zeros = torch.zeros_like(head.weight[0])
        head.register_forward_pre_hook(self._added)

    def start(self, labels: Iterable[str]) -> list[torch.Tensor]:
        self.vectors = {label: self._zeros.clone().requires_grad_() for label in labels}
        return list(self.vectors.values())

    def _added(self, _: torch.nn.Module, inputs: tuple[torch.Tensor, ...]) -> torch.Tensor:
        return inputs[0] + torch.stack([self.vectors[label] for label in self.labels])[:, None]


def prompt(label: str, cue: str | None = None) -> str:
    """Plain text, which every causal model takes. A chat template invites an assistant's talk."""
    cues = f"Cues: {cue}\n" if cue else ""
    return f"{cues}Label: {' '.join(label.split())}\nTranscript:"


def usual_steps(texts: int) -> int:
    seen = min(max(PASSES * texts, FEWEST_STEPS * BATCH), MOST_PASSES * texts)
    return min(-(-seen // BATCH), MOST_STEPS)


def is_four_bit(device: str) -> bool:
    """Elsewhere bitsandbytes would only make a small model slower."""
    return torch.device(device).type == "cuda"


def load_tokenizer(model: str, device: str) -> Any:
    """Also finds out, with no large download, whether the rest could be loaded."""
    need("peft", "tts", PURPOSE)
    if is_four_bit(device):
        need("bitsandbytes", "tts", "Fine-tuning on a GPU")
    name = locate(model)
    with transformers_loading(name, KIND, PURPOSE) as transformers:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        causal = transformers.MODEL_FOR_CAUSAL_LM_MAPPING.get(type(config), None)
        stored = config.architectures or [getattr(causal, "__name__", "")]
        if causal is None or causal.__name__ not in stored:  # its head would be random
            raise ValueError(f"it is a {stored[0] or config.model_type}")
        return transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)


class Writer:
    def __init__(self, model: str, seed: int, runtime: Runtime) -> None:
        self._name, self._runtime, self._rng = model, runtime, np.random.default_rng(seed)
        self._tokenizer = load_tokenizer(model, runtime.device)
        with self._seeded():
            self._network = _with_lora(locate(model), runtime.device)
        self._leanings = _Leanings(self._network.get_output_embeddings())
        context = getattr(self._network.config, "max_position_embeddings", None)
        self._longest = self._longest_text = min(LONGEST, context or LONGEST)
        tokens = self._tokenizer.batch_decode([[token] for token in range(len(self._tokenizer))])
        self._ends = [token for token, text in enumerate(tokens) if "\n" in text]
        self._ends += [end for end in [self._tokenizer.eos_token_id] if end is not None]

    def example(self, label: str, cue: str | None, text: str) -> Example:
        asked = prompt(label, cue)
        tokens = self._tokenizer(f"{asked} {text}\n").input_ids[: self._longest]
        start = len(self._tokenizer(asked).input_ids)
        if start >= len(tokens):
            raise InputError(f"The prompt of {quote(label)} is too long. Shorten its cues.")
        return Example(label, tokens, [IGNORED] * start + tokens[start:])

    def learn(
        self, texts: Mapping[str, Sequence[str]], cues: Mapping[str, str], steps: int
    ) -> None:
        """Half the prompts lack their cues, so that the label alone comes to be enough."""
        pairs = [(label, text) for label, own in texts.items() for text in own]
        passes = range(-(-steps * BATCH // len(pairs)))
        order = np.concatenate([self._rng.permutation(len(pairs)) for _ in passes])
        batches = [[pairs[at] for at in row] for row in order[: steps * BATCH].reshape(-1, BATCH)]
        weights = [weight for weight in self._network.parameters() if weight.requires_grad]
        optimiser = torch.optim.AdamW(weights, LEARNING_RATE)
        optimiser.add_param_group(
            {"params": self._leanings.start(texts), "lr": self._leanings.rate}
        )
        schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.1, steps)
        self._network.train()
        longest = 0
        with self._seeded(), self._runtime.progress_bar("Fine-tuning", steps, "step") as bar:
            for step, batch in enumerate(batches):
                is_cued = step % 2 == 0
                examples = [self.example(k, cues[k] if is_cued else None, t) for k, t in batch]
                longest = max(longest, *(example.taught for example in examples))
                self._backward(examples)
                if not torch.nn.utils.clip_grad_norm_(weights, 1).isfinite():
                    raise InputError(
                        f"Fine-tuning {quote(self._name)} diverged. Give another --language-model."
                    )
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
                bar.update()
        self._network.eval()
        self._longest_text = longest * 3 // 2

    def write(self, label: str, number: int) -> list[str | None]:
        """From the label alone. None for a text that never ended."""
        asked = torch.tensor([self._tokenizer(prompt(label)).input_ids] * number)
        asked, start = asked.to(self._runtime.device), asked.shape[1]
        self._leanings.labels = [label]
        with self._seeded():
            written = self._network.generate(
                input_ids=asked,
                attention_mask=torch.ones_like(asked),
                max_new_tokens=min(self._longest_text, self._longest - start),
                eos_token_id=self._ends,
                pad_token_id=self._ends[0],
                do_sample=True,
                num_beams=1,
                use_cache=True,
                **SAMPLING,
            )
        return [
            self._tokenizer.decode(tokens, skip_special_tokens=True).partition("\n")[0]
            if tokens[-1] in self._ends
            else None
            for tokens in written[:, start:].tolist()
        ]

    def _backward(self, examples: list[Example]) -> None:
        examples = sorted(examples, key=lambda example: len(example.tokens))
        total = sum(example.taught for example in examples)
        size = max(TOKENS_AT_ONCE // len(examples[-1].tokens), 1)
        for at in range(0, len(examples), size):
            some = examples[at : at + size]
            self._leanings.labels, tokens, targets = zip(*some, strict=True)
            # The padding comes last, where no token that counts can attend to it.
            found = self._network(
                input_ids=self._padded(tokens, 0),
                labels=self._padded(targets, IGNORED),
                use_cache=False,
            )
            (found.loss * sum(example.taught for example in some) / total).backward()

    def _padded(self, rows: Sequence[list[int]], filler: int) -> torch.Tensor:
        tensors = list(map(torch.tensor, rows))
        return torch.nn.utils.rnn.pad_sequence(tensors, True, filler).to(self._runtime.device)

    @contextmanager
    def _seeded(self) -> Iterator[None]:
        with torch.random.fork_rng(devices=[]), quiet_transformers():
            torch.manual_seed(int(self._rng.integers(2**31)))
            yield


def _with_lora(name: str, device: str) -> Any:
    peft = need("peft", "tts", PURPOSE)
    with transformers_loading(name, KIND, PURPOSE) as transformers, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "fan_in_fan_out")  # peft sets it right for GPT-2
        four_bit = {}
        if is_four_bit(device):
            four_bit["quantization_config"] = transformers.BitsAndBytesConfig(
                load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_use_double_quant=True
            )
        network = transformers.AutoModelForCausalLM.from_pretrained(
            name, dtype="float32", device_map={"": device}, trust_remote_code=False, **four_bit
        )
        if four_bit:
            network = peft.prepare_model_for_kbit_training(network)
        lora = peft.LoraConfig(
            task_type="CAUSAL_LM", r=RANK, lora_alpha=2 * RANK, target_modules="all-linear"
        )
        return peft.get_peft_model(network, lora)
