"""The step of `pip install` that compiles the native parts and tags the wheel."""

import os
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class NativeBuildHook(BuildHookInterface):  # type: ignore[type-arg]
    """Builds for this machine with its own compiler.

    With `JFR_RECORDER_WHEEL_PLATFORM` set, as by `./dev wheel`, it cross-builds a wheel for that
    platform, which holds every build of the agent.
    """

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sys.path.insert(0, self.root)
        from tools import BUILD, ROOT
        from tools.build import toolchain
        from tools.build.agent import build_agent, generate_schema
        from tools.build.compiler import BuildError
        from tools.build.declarations import declare_decoder, declare_recorder
        from tools.build.decoder import build_decoder

        if not sys.platform.startswith("linux"):
            sys.exit("jfr-recorder runs on Linux only")
        if release := os.environ.get("JFR_RECORDER_WHEEL_PLATFORM"):
            reader = toolchain.cross_toolchain(release)
            agents = [toolchain.cross_toolchain(name) for name in toolchain.PLATFORMS]
            tag = toolchain.wheel_tag(release)
        else:
            reader = toolchain.host_toolchain()
            agents = [reader] if reader.platform in toolchain.PLATFORMS else []
            tag = sysconfig.get_platform().replace("-", "_")

        into = ROOT if version == "editable" else BUILD / "wheel"
        try:
            built = [declare_decoder(into), declare_recorder(into)]
            generate_schema()
            with ThreadPoolExecutor(2) as pool:  # One compiles while the other links.
                builds = pool.map(partial(build_agent, into=into, strict=bool(release)), agents)
                built += [*builds, build_decoder(reader, into=into)]
        except BuildError as error:
            sys.exit(str(error))
        build_data.update(pure_python=False, tag=f"py3-none-{tag}")
        if version != "editable":
            build_data["force_include"] |= {str(p): str(p.relative_to(into)) for p in built}
