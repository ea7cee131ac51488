"""Tiny untrained models for `tts`, and transcripts that they can learn."""

import numpy as np
import torch
import yaml
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

THINGS = {
    "case": ["kettle", "oven", "spoon", "plate", "bread", "butter", "soup", "towel"],
    "control": ["boat", "anchor", "sail", "harbour", "rope", "wave", "island", "tide"],
}


def sentences(label, number, seed=0):
    rng = np.random.default_rng(seed)
    picks = (rng.choice(THINGS[label], 3, replace=False) for _ in range(number))
    return ["{} with {} and {}.".format(*things) for things in picks]


def _tokenizer():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    texts = [f"Label: {k}\nTranscript: {text}" for k in THINGS for text in sentences(k, 20)]
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer


def untrained_language_model(folder):
    """A GPT-2, with no chat template and no special tokens."""
    from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

    tokenizer = PreTrainedTokenizerFast(tokenizer_object=_tokenizer())
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"n_embd": 64, "n_layer": 1, "n_head": 2, "n_positions": 128}
    steady = {"resid_pdrop": 0, "embd_pdrop": 0, "attn_pdrop": 0, "tie_word_embeddings": False}
    config = GPT2Config(
        vocab_size=len(tokenizer), bos_token_id=0, eos_token_id=0, **sizes, **steady
    )
    network = GPT2LMHeadModel(config)
    torch.nn.init.normal_(network.lm_head.weight, std=0.3)  # LoRA leaves it as it is
    network.save_pretrained(folder)
    return folder


def untrained_pocket(folder):
    """The English model's own layout, made small."""
    from pocket_tts import TTSModel
    from pocket_tts.utils.config import CONFIGS_DIR
    from safetensors.torch import save_file

    config, tokenizer = yaml.safe_load((CONFIGS_DIR / "english.yaml").read_bytes()), _tokenizer()
    tokenizer.save(words := str(folder / "tokenizer.json"))
    del config["weights_path"], config["weights_path_without_voice_cloning"]
    flow, mimi = config["flow_lm"], config["mimi"]
    flow["flow"].update(depth=1, dim=16)
    flow["transformer"].update(d_model=16, num_heads=2, num_layers=1)
    flow["lookup_table"].update(dim=16, n_bins=tokenizer.get_vocab_size(), tokenizer_path=words)
    mimi["outer_dim"] = mimi["quantizer"]["output_dimension"] = 32
    mimi["seanet"].update(dimension=32, n_filters=2)
    mimi["transformer"].update(d_model=32, num_heads=2, num_layers=1, dim_feedforward=16)
    mimi["transformer"].update(input_dimension=32, output_dimensions=[32])
    (file := folder / "model.yaml").write_text(yaml.safe_dump(config))
    torch.manual_seed(0)
    network = TTSModel.load_model(config=file)
    torch.nn.init.normal_(network.flow_lm.speaker_proj_weight)
    save_file(network.state_dict(), weights := str(folder / "model.safetensors"))
    file.write_text(yaml.safe_dump(config | {"weights_path": weights}))
    return file
