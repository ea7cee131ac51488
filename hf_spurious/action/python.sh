# shellcheck shell=bash
# Sourced by each step of action.yml. It holds for that step alone, so the job keeps its own Python.

VENV="$RUNNER_TEMP/hf-spurious/venv"

# Import the Action's code, and nothing from the job's workspace or its PYTHONPATH.
export PYTHONPATH="$GITHUB_ACTION_PATH" PYTHONSAFEPATH=1 PYTHONUTF8=1

# setup-python's builds find their library unaided only in the tool cache of GitHub's own runners.
if [ -n "${BASE_PYTHON:-}" ] && [ "${RUNNER_OS:-}" = Linux ]; then
  export LD_LIBRARY_PATH="${BASE_PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
fi

# That of the Action's environment, once there is one.
python() {
  local own
  for own in "$VENV/bin/python" "$VENV/Scripts/python.exe"; do
    if [ -x "$own" ]; then
      "$own" "$@"
      return
    fi
  done
  command "${BASE_PYTHON:-python3}" "$@"
}
