"""Start `idol serve` as a user does."""

import re
import signal
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass, field

import requests

from tests.support.command import finish, start_idol


@dataclass
class Server:
    process: subprocess.Popen
    url: str
    log: list[str] = field(default_factory=list)

    @property
    def endpoint(self):
        return f"{self.url}sparql"

    def wait_for(self, news):
        """The next line of its log that has these words."""
        for line in self.process.stderr:
            self.log.append(line)
            if news in line:
                return line
        raise AssertionError("".join(self.log))

    def ask(self, query, accept="*/*", **parameters):
        form = {"query": query} | {name.replace("_", "-"): value for name, value in parameters.items()}
        return requests.post(self.endpoint, data=form, headers={"Accept": accept}, timeout=120)

    def values(self, query, **parameters):
        reply = self.ask(query, **parameters)
        assert reply.ok, reply.text
        return [term["value"] for row in reply.json()["results"]["bindings"] for term in row.values()]

    def count(self, **parameters):
        return int(*self.values("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }", **parameters))


def await_server(process):
    url = next(
        (found[1] for line in process.stdout if (found := re.search(r"SPARQL +(\S+)sparql", line))), ""
    )
    server = Server(process, url)
    server.wait_for("Ready for queries")
    return server


@contextmanager
def serving(out, *flags, **options):
    """It must end cleanly on SIGTERM, and have logged no traceback."""
    process = start_idol("serve", "--out", out, "--port", 0, *flags, **options)
    try:
        server = await_server(process)
        yield server
    finally:
        process.send_signal(signal.SIGTERM)
        finish(process)
    assert "Traceback" not in "".join(server.log)


def write_dump(out, triples):
    """Replaces it at one stroke, as a run does."""
    out.mkdir(exist_ok=True)
    lines = (f'<http://example.org/s{n}> <http://example.org/p> "{n}" .\n' for n in range(triples))
    (out / "next").write_text("".join(lines))
    (out / "next").replace(out / "dump.nt")
    return out
