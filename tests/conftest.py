import functools
import os
import subprocess
import sys
import tempfile

# Before `datasets` is imported: no test may touch the user's cache or the network.
_MODELS = os.environ.get("HF_SPURIOUS_TEST_MODELS", "~/.cache/hf-spurious-test-models")
_HOME = tempfile.TemporaryDirectory()
os.environ.update(
    HF_HOME=_HOME.name,
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_HUB_OFFLINE="1",
    HF_UPDATE_DOWNLOAD_COUNTS="0",
    HF_DATASETS_DISABLE_PROGRESS_BARS="1",
)
# For downloads. The test that first asks for a model may have set a loopback Hub and its token.
_ONLINE = os.environ | {"HF_HUB_OFFLINE": "0"}

if "PYTEST_XDIST_WORKER" in os.environ:  # the other workers fill the cores
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

from pathlib import Path  # noqa: E402

import pytest  # noqa: E402
from corpora import check, make_rows, write_folder  # noqa: E402
from hypothesis import settings  # noqa: E402
from loopback_hub import Hub  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_lazy_modules_left():
    """SpeechBrain's import what they stand for when Hypothesis looks at them, and that fails."""
    yield
    for name, module in list(sys.modules.items()):
        if type(module).__module__ == "speechbrain.utils.importutils":
            del sys.modules[name]


@pytest.fixture(scope="session")
def rows():
    """16 speakers with two takes each. The class 'case' has a hum."""
    return make_rows(speakers=16, takes=2, hum={"case"})


@pytest.fixture(scope="session")
def folder(rows, tmp_path_factory):
    return write_folder(tmp_path_factory.mktemp("clean"), rows)


@pytest.fixture(scope="session")
def clean(folder):
    """The report that any other way of storing `rows` must equal."""
    return check(folder)


@pytest.fixture(scope="session")
def recordings():
    """Real recordings, laid out as docs/benchmarks.md describes."""
    beside = Path(__file__).resolve().parents[2] / "shared" / "audio"
    path = Path(os.environ.get("HF_SPURIOUS_RECORDINGS", beside))
    if not path.is_dir():
        pytest.skip("no real recordings: set HF_SPURIOUS_RECORDINGS")
    return path


@pytest.fixture(scope="session")
def weights():
    """From a model's name on the Hub to its folder. Only this reaches the network."""

    @functools.cache
    def folder_of(name, *files):
        folder = Path(_MODELS, name).expanduser()
        if all((folder / file).exists() for file in files):
            return folder
        code = "import sys, huggingface_hub as h; _, name, to, *files = sys.argv\n"
        code += "for file in files: h.hf_hub_download(name, file, local_dir=to)"
        command = [sys.executable, "-c", code, name, folder, *files]
        done = subprocess.run(command, env=_ONLINE, capture_output=True)
        if done.returncode and not os.environ.get("HF_SPURIOUS_TEST_EVERYTHING"):
            pytest.skip(f"cannot download {name}")
        assert done.returncode == 0, done.stderr.decode()
        return folder

    return folder_of


@pytest.fixture(scope="session")
def whisper_tiny(weights):
    settings = (
        "config",
        "generation_config",
        "preprocessor_config",
        "tokenizer",
        "tokenizer_config",
    )
    files = [f"{name}.json" for name in (*settings, "normalizer", "added_tokens", "vocab")]
    return weights("openai/whisper-tiny", "model.safetensors", "merges.txt", *files)


@pytest.fixture(scope="session")
def wav2vec2(weights):
    settings = ("config", "preprocessor_config", "tokenizer_config", "special_tokens_map", "vocab")
    files = [f"{name}.json" for name in settings]
    return weights("facebook/wav2vec2-base-960h", "model.safetensors", *files)


@pytest.fixture(scope="session")
def pyannote_onnx(weights):
    return weights("onnx-community/pyannote-segmentation-3.0", "onnx/model.onnx")


@pytest.fixture
def hub(tmp_path_factory, monkeypatch):
    """A loopback Hub with an empty cache, for this process and for those that it starts."""
    from huggingface_hub import constants, hf_api

    from hf_spurious.hub import client

    hub, home = Hub(), tmp_path_factory.mktemp("home")
    for name, value in {"HF_ENDPOINT": hub.url, "HF_HOME": home, "HF_HUB_OFFLINE": 0}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.delenv("HF_TOKEN", raising=False)
    template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", hub.url)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(home / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(hf_api.api, "endpoint", hub.url)
    monkeypatch.setattr(client, "FIRST_PAUSE_SECONDS", 0.001)
    yield hub
    hub.close()
