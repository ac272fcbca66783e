"""gunicorn's threaded worker, changed so that a slow client holds up nobody else."""

import logging
import socket
import struct
from concurrent.futures import Future
from typing import Any

from gunicorn import util
from gunicorn.workers.gthread import ThreadWorker

PATIENCE = 30  # seconds that a client may take to send or to read any part of a message


class PatientWorker(ThreadWorker):
    def init_process(self) -> None:
        self.log.error_log.addFilter(_is_not_a_stalled_client)
        super().init_process()

    def handle(self, conn: Any) -> Any:
        for option in (socket.SO_SNDTIMEO, socket.SO_RCVTIMEO):
            conn.sock.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", PATIENCE, 0))
        if not (keep := super().handle(conn)):
            util.close_graceful(conn.sock)  # it can take 2 s, so not in the main loop
        return keep

    def finish_request(self, conn: Any, future: Future[Any]) -> None:
        if conn.sock.fileno() < 0:
            self.nr_conns -= 1
        else:
            super().finish_request(conn, future)


def _is_not_a_stalled_client(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], BlockingIOError | TimeoutError))
