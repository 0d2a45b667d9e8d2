import threading
import time

from raolab.viz.figure.jobs import INTERNAL_ERROR, Job


def finish(job, key, work):
    while (result := job.want(key, work), job.running)[1]:
        time.sleep(0.005)
    return result


def test_a_newer_wish_stops_the_older_work_and_the_last_result_stays():
    job, started, ended = Job("Working"), threading.Event(), threading.Event()
    assert finish(job, 1, lambda _: "first") == "first"

    def endless(run):
        try:
            while True:
                run.report(0.5)
                started.set()
                time.sleep(0.001)
        finally:
            ended.set()

    assert job.want(2, endless) is None
    assert started.wait(30)
    assert (job.latest, job.progress().share) == ("first", 0.5)
    assert finish(job, 3, lambda _: "third") == "third"
    assert ended.wait(30)
    assert job.progress() is None


def test_a_refusal_is_passed_on_and_a_fault_is_logged(caplog):
    job = Job("Working")
    finish(job, 1, lambda _: int("x"))
    assert "'x'" in str(job.error)
    finish(job, 2, lambda _: 1 / 0)
    assert str(job.error) == INTERNAL_ERROR
    assert "ZeroDivisionError" in caplog.text
