"""The config's classes, as items."""

import re

from msgspec import json

from surfex.model.config import Config
from surfex.model.items import CodeClass
from surfex.scan.digest import digest


def read_classes(config: Config, file: str, text: str) -> dict[str, CodeClass]:
    classes = {}
    for name, reason in config.classes.items():
        rules = sorted(
            json.encode([sorted(rule.kinds), rule.name, rule.parent]).decode()
            for rule in config.rules
            if rule.class_ == name
        )
        key = re.search(rf"^[ \t]*[\"']?{re.escape(name)}[\"']?[ \t]*=", text, re.MULTILINE)
        line = text.count("\n", 0, key.start()) + 1 if key else 1
        version = digest(" ".join(reason.split()), *rules)
        classes[name] = CodeClass(name, version, "class", file, line, line)
    return classes
