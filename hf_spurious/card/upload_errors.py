"""Why a pull request failed, and the command that tries again."""

from huggingface_hub import errors

from ..errors import PublicError
from ..hub.client import LOG_IN
from ..phrasing import for_shell


class UploadError(PublicError):
    """The pull request was not made or updated. The report is all that another try needs."""

    def __init__(self, cause: str, repo: str) -> None:
        super().__init__(cause, repo)
        self.cause, self.repo = cause, repo

    def __str__(self) -> str:
        return self.with_command("REPORT_JSON")

    def with_command(self, report_json: object, templates: object = None) -> str:
        """The message, for someone who may see these paths."""
        command = ["hf-spurious", "card", str(report_json), "--pr", "--repo", self.repo]
        command += ["--templates", str(templates)] if templates else []
        return f"{self.cause}\nNothing is lost. To try again: {for_shell(*command)}"


def explain(error: Exception, repo: str) -> str:
    """In our own words, since the server's may repeat what it was sent."""
    if isinstance(error, errors.OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE forbids asking the Hub. Run: unset HF_HUB_OFFLINE"
    if not isinstance(error, errors.HfHubHTTPError):
        return f"The upload to {repo} did not get through. Check your network connection."
    status = error.response.status_code
    if isinstance(error, errors.GatedRepoError):
        return f"{repo} is gated. Accept its terms on its page first."
    if isinstance(error, errors.RepositoryNotFoundError):
        return f"The Hub shows you no data set {repo}. Check the name, and your token's access."
    if status == 401:
        return (
            "The Hub refused your token: it may have expired. "
            f"Replace HF_TOKEN if that is set, or log in anew with: {LOG_IN} --force"
        )
    if status == 403:
        return (
            f"Your token may not open pull requests on {repo}. Use one with write access, and "
            "check that the data set has not turned off its discussions."
        )
    if status == 429:
        return "The Hub's rate limit has not lifted. Wait a few minutes."
    return f"The Hub answered the upload to {repo} with error {status}."
