"""For colcon. The wheel, with the list of dependencies, comes from the root pyproject.toml."""

from pathlib import Path

from setuptools import find_packages, setup

NODES = ["explorer", "logger", "mpc", "plant", "trainer"]

setup(
    name="wm_control",
    version="0.2.0",
    packages=find_packages(),
    package_data={"wm_control": ["config/*", "*.html"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/wm_control"]),
        ("share/wm_control", ["package.xml"]),
        ("share/wm_control/launch", [str(f) for f in Path("wm_control/launch").glob("*.py")]),
        ("share/wm_control/config", [str(f) for f in Path("wm_control/config").iterdir()]),
    ],
    entry_points={
        "console_scripts": [
            "wm = wm_control.cli:main",
            *(f"{node} = wm_control.nodes.{node}:main" for node in NODES),
        ]
    },
)
