"""Run commands in forked children, which start warm, and kill them. One JSON request a line."""

import json
import os
import resource
import signal
import sys
import time

from inkdex.cli import app
from inkdex.indexer import enrol
from inkdex.store import Transaction

enrol.BATCH_BYTES = 70_000  # two or three pages, so that much of the time goes on commits
answers = os.fdopen(os.dup(1), "w", buffering=1)
os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
publish = Transaction._publish


def publish_and_tell(writer, *arguments, **options):
    publish(writer, *arguments, **options)
    print(json.dumps({"committed": writer.snapshot.ids.tolist()}), file=answers)


def start(command, room):
    if pid := os.fork():
        return pid
    try:
        if room is not None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        app(command)
    except SystemExit as done:
        os._exit(done.code)
    finally:
        os._exit(99)


app(sys.argv[1:], standalone_mode=False)
Transaction._publish = publish_and_tell
for line in sys.stdin:
    request, began = json.loads(line), time.monotonic()
    children = [start(command, request["room"]) for command in request["commands"]]
    if request["kill_after"] is not None:
        time.sleep(request["kill_after"])
        os.kill(children[0], signal.SIGKILL)
    codes = [os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) for pid in children]
    print(json.dumps({"codes": codes, "seconds": time.monotonic() - began}), file=answers)
