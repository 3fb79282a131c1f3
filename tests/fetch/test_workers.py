import asyncio
import os
import signal
import subprocess
import sys
import time

import pytest

from tests.support.processes import alive, wait_until
from webpith import Kind, WebpithError
from webpith.calls import deadline

pytestmark = pytest.mark.anyio


async def test_a_job_past_its_deadline_is_killed(runtime):
    lane = runtime().workers.light
    worker = await lane.run(os.getpid)
    with pytest.raises(WebpithError, match="while converting"):
        async with deadline(0.2, "converting"):
            await lane.run(time.sleep, 600)
    await asyncio.to_thread(wait_until, lambda: not alive(worker))
    assert await lane.run(os.getpid) != worker


async def test_stalled_jobs_hold_up_no_other(runtime):
    lane = runtime().workers.light
    stalled = [asyncio.create_task(lane.run(time.sleep, 600)) for _ in range(4)]
    await asyncio.sleep(0)
    assert await lane.run(abs, -1) == 1
    assert all(task.cancel() for task in stalled)
    await asyncio.wait(stalled)


async def test_a_crash_or_an_exception_is_a_typed_error(runtime):
    lane = runtime().workers.heavy
    for job in ((signal.raise_signal, signal.SIGKILL), (int, "not a number")):
        with pytest.raises(WebpithError) as caught:
            await lane.run(*job)
        assert caught.value.kind is Kind.UNREADABLE
    assert await lane.run(abs, -1) == 1


async def test_what_a_library_prints_in_a_worker_goes_to_standard_error(runtime, capfd):
    assert await runtime().workers.light.run(os.write, 1, b"stray") == 5
    assert capfd.readouterr() == ("", "stray")


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a worker ends after its job")
def test_a_busy_worker_dies_with_its_parent():
    script = """
import asyncio, os, time
from webpith.runtime import Runtime
async def main():
    lane = Runtime().workers.light
    worker = await lane.run(os.getpid)
    job = asyncio.create_task(lane.run(time.sleep, 600))
    await asyncio.sleep(0.1)
    print(worker, flush=True)
    await job
asyncio.run(main())
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        worker = int(parent.stdout.readline())
        assert alive(worker)
        parent.kill()
    wait_until(lambda: not alive(worker))
