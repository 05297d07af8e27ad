"""For colcon. The wheel, with the list of dependencies, comes from the root pyproject.toml."""

from setuptools import find_packages, setup

setup(
    name="wm_sim",
    version="0.2.0",
    packages=find_packages(),
    package_data={"wm_sim": ["assets/*.xml"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/wm_sim"]),
        ("share/wm_sim", ["package.xml"]),
    ],
)
