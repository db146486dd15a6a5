"""Ways to run Prefect and look into it. It runs only in child processes, so that its settings stay out of pytest's."""

import os
import subprocess
from contextlib import contextmanager, suppress

import httpx
import psutil
from running import wait_until

from termchurn.flows import NO_TELEMETRY

RARELY = "0 0 29 2 *"


def environment(home, **more):
    """The developer's own Prefect stays out of the tests."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
    quick = {"PREFECT_RUNNER_POLL_FREQUENCY": "1", "PREFECT_WORKER_QUERY_SECONDS": "1"}
    return kept | NO_TELEMETRY | quick | {"PREFECT_HOME": str(home), "UCX_TLS": "self,sm"} | more


@contextmanager
def background(command, log, **options):
    """A process whose output goes to `log`. It and its children are gone afterwards, whatever the test did."""
    with log.open("w") as output:
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=output, start_new_session=True, **options
        )
    try:
        yield process
    finally:
        if process.poll() is None:
            family = psutil.Process(process.pid)
            for member in [*family.children(recursive=True), family]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()


class Api:
    """Asks a Prefect server what its UI would show."""

    def __init__(self, url, login=None):
        self.url, self.auth = url, login and tuple(login.split(":"))

    def get(self, path):
        return httpx.get(self.url + path, auth=self.auth, timeout=60, trust_env=False)

    def post(self, path, **body):
        def answered():
            answer = httpx.post(self.url + path, json=body, auth=self.auth, timeout=60, trust_env=False)
            # The server says 503 while SQLite is locked, and Prefect's own client asks again.
            return answer.status_code != 503 and answer

        return wait_until(answered).raise_for_status().json()

    def is_up(self):
        with suppress(httpx.TransportError):
            return self.get("/health").is_success

    def runs(self, store):
        runs = self.post("/flow_runs/filter", sort="EXPECTED_START_TIME_ASC")
        return [run for run in runs if run["parameters"].get("store") == str(store) and run["start_time"]]

    def deployment_of(self, store):
        def served():
            return [each for each in self.post("/deployments/filter") if each["parameters"].get("store") == str(store)]

        (deployment,) = wait_until(served)
        return deployment

    def trigger(self, deployment, **parameters):
        return self.post(f"/deployments/{deployment['id']}/create_flow_run", parameters=parameters)

    def ending(self, run):
        """Wait for a run to end."""

        def final_state():
            state = self.get(f"/flow_runs/{run['id']}").json()["state"]
            return state if state["type"] in ("COMPLETED", "FAILED", "CRASHED", "CANCELLED") else None

        return wait_until(final_state)

    def tasks(self, run, last):
        """Name, state and tries of each task, when the last has been recorded."""

        def recorded():
            tasks = self.post("/task_runs/filter", flow_runs={"id": {"any_": [run["id"]]}})
            tasks.sort(key=lambda task: task["expected_start_time"])
            rows = [(task["name"], task["state_name"], task["run_count"]) for task in tasks]
            return rows if any(name == last and state in ("Completed", "Failed") for name, state, _ in rows) else None

        return wait_until(recorded)

    def logs(self, run):
        return self.post("/logs/filter", logs={"flow_run_id": {"any_": [run["id"]]}})

    def artifacts(self, run, kind):
        wanted = {"flow_run_id": {"any_": [run["id"]]}, "type": {"any_": [kind]}}
        return self.post("/artifacts/filter", artifacts=wanted)


def have_ended(processes):
    def has_ended(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(has_ended, processes))
