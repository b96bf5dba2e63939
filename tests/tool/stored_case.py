"""For tests of the verbs for stored reports. Their arguments are PAPIARY CASES."""

import json
import sys

from runs import RunCase

PAPIARY, CASES = sys.argv[1:]


class StoredCase(RunCase):
    def call(self, *words, status=0):
        return self.finish(self.start([PAPIARY, *words], {}), status)

    def store(self, name, contents):
        (self.folder / name).write_text(json.dumps(contents))
        return name

    def says(self, *words, status=0):
        """What the command prints, on one line."""
        return " ".join(self.call(*words, status=status).stdout.split())
