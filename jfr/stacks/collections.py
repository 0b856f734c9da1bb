"""Tells the classes that only hold other objects, whose inner fields say nothing to the user."""

import re

_COLLECTION = re.compile(
    r"java\.util\.(concurrent\.)?(?!Timer|Scanner|ServiceLoader|ResourceBundle)[A-Z][\w$]*$"
    r"(?<!Executor)(?<!Task)(?<!Future)(?<!Pool)(?<!Worker)"
    r"|java\.lang\.ThreadLocal\$|java\.util\.concurrent\.atomic\."
    r"|(scala\.collection|kotlin\.collections|it\.unimi\.dsi\.fastutil|org\.eclipse\.collections)\."
    r"|.*\b(google\.common\.(collect|cache)|caffeine\.cache|jctools|netty\.util\.collection)\."
)


def is_collection(class_name: str) -> bool:
    return _COLLECTION.match(class_name) is not None
