import threading

from pages.server import jobs
from pages.server.jobs import Job
from privacy_core.errors import InputError
from tests.browser.driver import wait_until


def started(work, name="assessment"):
    job = Job(work, name)
    job.thread.start()
    return job


def test_jobs_take_turns_in_order_and_a_cancelled_one_gives_up_its_place():
    order, release = [], threading.Event()

    def queued(name, ahead):
        def work(job):
            with job.turn():
                order.append(name)
                release.wait()

        job = started(work)
        wait_until(lambda: order and len(job.ahead) == ahead, f"{name} has its place")
        return job

    _, second, third, fourth = (queued(name, ahead) for ahead, name in enumerate("abcd"))
    second.cancel()
    wait_until(lambda: len(third.ahead) == 1, "the queue moves up")
    assert order == ["a"]
    release.set()
    wait_until(lambda: not fourth.active, "all have run")
    assert order == ["a", "c", "d"]


def test_a_second_opinion_holds_up_no_assessment():
    inside, release = threading.Event(), threading.Event()

    def work(job):
        with job.turn():
            if job.name == "second_opinion":
                inside.set()
                release.wait()

    opinion = started(work, "second_opinion")
    inside.wait()
    assessment = started(work)
    wait_until(lambda: not assessment.active, "the assessment ends")
    assert opinion.active
    release.set()


def test_only_the_message_of_an_input_error_reaches_the_visitor():
    def failed(error):
        def work(job):
            with job.turn():
                raise error

        job = started(work)
        wait_until(lambda: not job.active, "the job fails")
        return job.error

    unexpected = failed(ValueError("could not convert 'Jane Doe'"))
    assert "ValueError" in unexpected and "Jane" not in unexpected
    assert failed(InputError("Add a release.")) == "Add a release."


def test_a_job_stops_before_the_server_runs_out_of_memory(monkeypatch):
    left = iter([10**9, 10**9, 10**8])
    monkeypatch.setattr(jobs, "free_bytes", lambda: next(left))
    monkeypatch.setattr(jobs, "_MEMORY_CHECK_SECONDS", 0)

    def work(job):
        with job.turn():
            for step in range(5):
                job.report(step / 5, "Growing")

    job = started(work)
    job.thread.join()
    assert job.error.startswith("Only 100 MB") and not job.ahead
