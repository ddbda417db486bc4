"""Start-up, overload, workers and shutdown, on real servers."""

import json
import re
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection

import grpc
import httpx
import onnxruntime
import psutil
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from loadtests.processes import COMMAND, eventually, free_ports, serving
from mindmatter import Client, InputError, ServiceError
from support import ROOT


def long_work(count, mark=""):
    return {"entries": [{"word": f"w{n}{mark}", "gloss": "a long and winding gloss " * 20} for n in range(count)]}


def refusal_to_start(*options):
    port, grpc_port = free_ports(2)
    arguments = [COMMAND, "serve", "--port", port, "--grpc-port", grpc_port, *options]
    done = subprocess.run([*map(str, arguments)], capture_output=True, text=True, timeout=120)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stdout + done.stderr


def test_a_missing_bundle_stops_the_start(tmp_path):
    assert "No bundle at" in refusal_to_start("--model", tmp_path)


@pytest.mark.skipif("CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="CUDA may work here")
def test_cuda_fails_loudly_without_cuda():
    assert "CUDA is not usable" in refusal_to_start("--device", "cuda")


@pytest.mark.parametrize("option", ["--port", "--grpc-port"])
def test_a_port_in_use(option):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert f"Choose another {option}" in refusal_to_start(option, taken.getsockname()[1])


def test_only_loopback_is_open(server):
    family = [server.process, *server.process.children(recursive=True)]
    hosts = {c.laddr.ip for one in family for c in one.net_connections() if c.status == psutil.CONN_LISTEN}
    assert {host.removeprefix("::ffff:") for host in hosts} == {"127.0.0.1"}


def test_onnx_runtime_keeps_no_telemetry(tmp_path):
    home = {"HOME": str(tmp_path)}  # and none of this process's variables
    subprocess.run([COMMAND, "classify", "zzxq", "--guess"], env=home, check=True, capture_output=True)
    assert list(tmp_path.rglob("*onnxruntime*")) == []


def test_a_full_queue_refuses_live_work_but_not_look_ups(tmp_path, classifier):
    words = [f"zzxq{'a' * n}" for n in range(20)] + ["angry"]
    expected = classifier.classify(words, guess=True)
    with serving(tmp_path, max_queue=1, max_words=7, max_batch_tokens=1) as server, ThreadPoolExecutor() as threads:
        hog = threads.submit(server.http.post, "/classify-glosses", json=long_work(1000))
        eventually(lambda: server.metric("mindmatter_queue_depth"))
        refused = server.http.post("/classify-glosses", json=long_work(40))
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
        assert server.classify(["blue"])[0]["label"] == "physical"
        assert server.ready()

        results = Client(server.url, timeout=600).classify(words, guess=True)  # it chunks these, and waits its turn
        assert [(one.word, one.label) for one in results] == [(one.word, one.label) for one in expected]
        assert hog.result().status_code == 200


def test_the_clients_errors(server):
    with pytest.raises(InputError, match="unknown task"):
        Client(server.url.removeprefix("http://")).classify([], task="colour")
    with pytest.raises(ServiceError, match="Cannot reach"):
        Client(f"http://127.0.0.1:{free_ports(1)[0]}").classify(["blue"])


def sent(server, path, body):
    """A connection that has posted `body`, and reads nothing."""
    connection, content = socket.create_connection(("127.0.0.1", server.port)), json.dumps(body).encode()
    connection.sendall(b"POST %s HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n%s" % (path, len(content), content))
    return connection


def test_the_work_of_a_caller_who_left_is_dropped(server):
    before = server.metric("mindmatter_batch_size_sum")
    with sent(server, b"/classify-glosses", long_work(1000)):
        eventually(lambda: server.metric("mindmatter_queue_depth"))
    eventually(lambda: not server.metric("mindmatter_queue_depth"))
    assert server.metric("mindmatter_batch_size_sum") - before < 1000


def test_unread_replies_are_bounded_and_stalled_callers_dropped(tmp_path):
    with serving(tmp_path) as server, ExitStack() as stack:
        stalled = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=120))
        stalled.sendall(b"GET /info HTTP/1.1\r\nHo")
        large = {"words": ["break"] * 10_000, "explain": True}
        for _ in range(12):
            stack.enter_context(sent(server, b"/classify", large))
        eventually(lambda: server.metric('mindmatter_refusals_total{transport="http",type="busy"}'))
        assert server.classify(["blue"])[0]["label"] == "physical"
        with suppress(ConnectionResetError):
            assert stalled.recv(1) == b""
        eventually(lambda: server.http.post("/classify", json=large).is_success)


def test_a_connection_outlasts_a_pause(tmp_path):
    with serving(tmp_path) as server, closing(HTTPConnection("127.0.0.1", server.port, timeout=120)) as connection:
        for pause in (0, 6):  # uvicorn alone would close it after 5
            time.sleep(pause)
            connection.request("POST", "/classify", '{"words": ["blue"]}')
            assert b"physical" in connection.getresponse().read()


def test_a_service_link_gets_a_clear_message(monkeypatch):
    monkeypatch.setenv("MINDMATTER_PORT", "tcp://127.0.0.1:3000")
    assert "enableServiceLinks" in subprocess.run([COMMAND, "serve"], capture_output=True, text=True).stderr


def test_a_broken_library_stops_the_start(tmp_path, monkeypatch):
    (tmp_path / "onnxruntime.py").write_text("raise ImportError('no such library')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "no such library" in refusal_to_start()


def test_a_worker_does_not_outlive_its_parent(tmp_path):
    with serving(tmp_path) as server:
        workers = server.process.children(recursive=True)
        server.process.kill()
        eventually(lambda: all(not one.is_running() or one.status() == psutil.STATUS_ZOMBIE for one in workers), 60)


def test_sigterm_drains(tmp_path):
    with serving(tmp_path) as server, ThreadPoolExecutor() as threads:
        pending = threads.submit(server.http.post, "/classify-glosses", json=long_work(400))
        eventually(lambda: server.metric("mindmatter_queue_depth"))
        family = server.process.children(recursive=True)
        channel = grpc.insecure_channel(server.grpc_address)
        watch = health_pb2_grpc.HealthStub(channel).Watch(health_pb2.HealthCheckRequest())
        assert next(watch).status == health_pb2.HealthCheckResponse.SERVING
        server.process.terminate()
        assert next(watch).status == health_pb2.HealthCheckResponse.NOT_SERVING
        assert len(pending.result().json()["results"]) == 400
        assert server.process.wait(60) == 0
        assert not psutil.wait_procs(family, timeout=30)[1]


def test_a_killed_worker_comes_back_and_metrics_add_up(tmp_path):
    with serving(tmp_path, "--workers", 2) as server:

        def started():
            return server.log.read_text().count("Serving mental-")

        def ask(times):
            for _ in range(times):  # a new connection each time, so that both workers answer
                httpx.post(f"{server.url}/classify", json={"words": ["blue"]}, timeout=60).raise_for_status()
                time.sleep(0.01)

        eventually(lambda: started() == 2)
        ask(20)
        next(one for one in server.process.children() if "worker.service" in " ".join(one.cmdline())).kill()
        eventually(lambda: started() == 3)
        ask(20)
        assert server.metric('mindmatter_words_total{source="wordnet"}') == 40


def test_the_load_test_runs_both_transports_and_checks_their_answers():
    command = [sys.executable, "-m", "loadtests.endurance", "load", "--seconds", "8"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, timeout=300)
    assert done.returncode == 0, done.stderr
    assert all(re.search(rf"{kind} +known +[1-9]", done.stdout + done.stderr) for kind in ("HTTP", "gRPC"))


def test_an_answered_request_leaves_no_timer_behind():
    script = """if True:
        import asyncio, httpx
        from mindmatter_service._bento import Mindmatter

        async def main():
            async with httpx.AsyncClient(transport=httpx.ASGITransport(Mindmatter.to_asgi())) as client:
                (await client.get("http://127.0.0.1/schema.json")).raise_for_status()
            print(sum(not timer.cancelled() for timer in asyncio.get_running_loop()._scheduled))

        Mindmatter.inject_config()
        asyncio.run(main())
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split()[-1] == "0"
