"""Composes pods through one long-lived `podwright compose --serve`."""

import json
import subprocess
from typing import Any


class Composer:
    """Not for use from several threads at once."""

    def __init__(self, profile: str) -> None:
        self._process = subprocess.Popen(
            ["podwright", "compose", "--serve", "--profile", profile],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def compose(self, template: str | dict[str, Any], **parameters: Any) -> dict[str, Any]:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        print(json.dumps({"template": template, "parameters": parameters}), file=requests, flush=True)
        return json.loads(answers.readline())

    def close(self) -> None:
        self._process.communicate()


if __name__ == "__main__":
    composer = Composer("notebook")
    for user, memory in [("ada", "2Gi"), ("bob", "64Gi")]:
        container = {"name": "notebook", "image": "lab:4", "resources": {"limits": {"memory": memory}}}
        answer = composer.compose({"spec": {"containers": [container]}}, user=user)
        for made in answer["objects"]:
            print(user, made["kind"], made["metadata"]["name"])
        for finding in answer["findings"]:
            print(user, finding["severity"], finding["field"])
    composer.close()
